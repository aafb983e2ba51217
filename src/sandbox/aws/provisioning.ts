import type { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import type { EC2, Subnet } from '@aws-sdk/client-ec2';
import type { EFS, Tag } from '@aws-sdk/client-efs';
import type { Place, Tags } from '../../model/resource.js';
import type { AwsCloud } from './cloud.js';
import { EC2_SERVICE } from './ec2-common.js';
import { describeMountTargets, efsFake } from './efs.js';
import { awsError } from './errors.js';
import { logGroups, NOT_FOUND } from './log-fleets.js';
import type { CallContext } from './service.js';

// The calls with which `latebind selftest` creates and deletes. The cloud audits each call itself.

const SILENT = { silent: true };
const MOUNT_TARGET_CREATION_MS = 80_000;
const MOUNT_TARGET_DELETION_MS = 15_000;

export interface ProvisioningFake {
  /** The subnets of a place. By default it has one, in its default VPC. */
  subnets: (place: Place) => Subnet[];
}

export function provisioningFake(cloud: AwsCloud): ProvisioningFake {
  const fake: ProvisioningFake = {
    subnets: ({ region }) => [
      {
        SubnetId: 'subnet-0default',
        AvailabilityZone: `${region}a`,
        AvailableIpAddressCount: 4091,
        DefaultForAz: true,
        State: 'available',
      },
    ],
  };
  cloud.serve<EC2>({
    ...EC2_SERVICE,
    operations: {
      // A task's subnet has the digits of its VPC's ID.
      DescribeSubnets: ({ SubnetIds }, call) => ({
        Subnets:
          SubnetIds?.map((SubnetId) => ({ SubnetId, VpcId: SubnetId.replace('subnet', 'vpc') })) ??
          fake.subnets(call),
      }),
    },
  });
  serveLogGroups(cloud);
  serveFileSystems(cloud, fake);
  return fake;
}

function serveLogGroups(cloud: AwsCloud): void {
  const groups = cloud.use(logGroups);
  const asGiven = (requestParameters: object): object => ({ requestParameters });
  cloud.serve<CloudWatchLogs>({
    sdkId: 'CloudWatch Logs',
    name: 'logs',
    // The keys of tags keep their case.
    trail: { CreateLogGroup: asGiven, TagResource: asGiven },
    operations: {
      CreateLogGroup({ logGroupName: name, tags }, { account, region, ...call }) {
        if (groups.list({ account, region, ...call }).some((group) => group.name === name))
          throw awsError('ResourceAlreadyExistsException', 'The log group already exists.');
        groups.create({ account, region, name, tags, ...SILENT });
        return {};
      },
      TagResource({ resourceArn = '', tags = {} }, call) {
        groups.tag(groups.one(call, resourceArn.split(':log-group:')[1], NOT_FOUND), tags, SILENT);
        return {};
      },
      DeleteLogGroup({ logGroupName }, call) {
        groups.delete(groups.one(call, logGroupName, NOT_FOUND), SILENT);
        return {};
      },
    },
  });
}

function serveFileSystems(cloud: AwsCloud, fake: ProvisioningFake): void {
  const efs = cloud.use(efsFake);
  const { fileSystems } = efs;
  const system = (call: CallContext, id: string | undefined): ReturnType<typeof fileSystems.one> =>
    fileSystems.one(call, id, 'FileSystemNotFound');

  cloud.serve<EFS>({
    sdkId: 'EFS',
    name: 'elasticfilesystem',
    operations: {
      CreateFileSystem({ CreationToken: name, Tags: list }, call) {
        if (fileSystems.list(call).some((one) => one.name === name))
          throw awsError('FileSystemAlreadyExists', `A file system has the token ${name}.`, 409);
        const { account, region } = call;
        const creation = { account, region, name, tags: tagsOf(list), mountTargets: 0 };
        const { ref, arn, createdAt } = fileSystems.create({ ...creation, ...SILENT });
        return {
          OwnerId: account,
          CreationToken: name,
          FileSystemId: ref.id,
          FileSystemArn: arn,
          CreationTime: new Date(createdAt),
          LifeCycleState: 'creating',
          NumberOfMountTargets: 0,
          SizeInBytes: { Value: 0 },
          PerformanceMode: 'generalPurpose',
          Tags: list,
        };
      },
      TagResource({ ResourceId, Tags: list }, call) {
        fileSystems.tag(system(call, ResourceId), tagsOf(list), SILENT);
        return {};
      },
      DeleteFileSystem({ FileSystemId }, call) {
        const found = system(call, FileSystemId);
        if (found.mountTargets > 0) throw awsError('FileSystemInUse', 'It has mount targets.', 409);
        fileSystems.delete(found, SILENT);
        return {};
      },
      CreateMountTarget({ FileSystemId = '', SubnetId }, call) {
        const found = system(call, FileSystemId);
        if (found.stage !== 'available')
          throw awsError('IncorrectFileSystemLifeCycleState', 'It is not available.', 409);
        if (!fake.subnets(call).some((subnet) => subnet.SubnetId === SubnetId))
          throw awsError('SubnetNotFound', `${SubnetId} does not exist.`);
        efs.addMountTarget(found, { delayMs: MOUNT_TARGET_CREATION_MS, ...SILENT });
        const { MountTargetId } = describeMountTargets(fileSystems.current(found)).at(-1) ?? {};
        return { MountTargetId, FileSystemId, SubnetId, LifeCycleState: 'creating' };
      },
      DeleteMountTarget({ MountTargetId = '' }, call) {
        const target = fileSystems
          .list(call)
          .flatMap(describeMountTargets)
          .find((one) => one.MountTargetId === MountTargetId);
        if (!target) throw awsError('MountTargetNotFound', `${MountTargetId} was not found.`, 404);
        if (target.LifeCycleState !== 'available')
          throw awsError('BadRequest', `${MountTargetId} is ${target.LifeCycleState}.`);
        const found = system(call, target.FileSystemId);
        fileSystems.put({ ...found, deleting: [MountTargetId] });
        cloud.world.after(MOUNT_TARGET_DELETION_MS, () => {
          fileSystems.put({ ...fileSystems.current(found), deleting: [] });
          efs.removeMountTarget(found, SILENT);
        });
        return {};
      },
    },
  });
}

function tagsOf(list: readonly Tag[] = []): Tags {
  return Object.fromEntries(list.map(({ Key = '', Value = '' }) => [Key, Value]));
}
