AWSTemplateFormatVersion: '2010-09-09'
Description: A cache, a database and a load balancer, each with a name that latebind writes.

Parameters:
  Domain:
    Type: String
    Default: example.com
    Description: A domain that latebind.yaml lists.
  Vpc:
    Type: AWS::EC2::VPC::Id
  Subnets:
    Type: List<AWS::EC2::Subnet::Id>
    Description: Two or more of its subnets, in different availability zones.

Resources:
  CacheSubnets:
    Type: AWS::ElastiCache::SubnetGroup
    Properties:
      Description: For the cache
      SubnetIds: !Ref Subnets

  Cache:
    Type: AWS::ElastiCache::CacheCluster
    Properties:
      Engine: redis
      CacheNodeType: cache.t4g.micro
      NumCacheNodes: 1
      CacheSubnetGroupName: !Ref CacheSubnets
      VpcSecurityGroupIds: [!Ref CacheSecurityGroup]
      Tags:
        - Key: latebind:dns
          Value: !Sub cache.${Domain} ttl=30

  CacheSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Add a rule for the clients of the cache
      VpcId: !Ref Vpc

  DatabaseSubnets:
    Type: AWS::RDS::DBSubnetGroup
    Properties:
      DBSubnetGroupDescription: For the database
      SubnetIds: !Ref Subnets

  Database:
    Type: AWS::RDS::DBInstance
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Properties:
      Engine: postgres
      DBInstanceClass: db.t4g.micro
      AllocatedStorage: '20'
      StorageEncrypted: true
      PubliclyAccessible: false
      MasterUsername: app
      ManageMasterUserPassword: true
      DBSubnetGroupName: !Ref DatabaseSubnets
      Tags:
        - Key: latebind:dns
          Value: !Sub db.${Domain}

  LoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties:
      Type: network
      Scheme: internal
      Subnets: !Ref Subnets
      Tags:
        # Two names in one tag. A load balancer gets alias records.
        - Key: latebind:dns
          Value: !Sub app.${Domain} api.${Domain}
