import type { EFS, FileSystemDescription, LifeCycleState } from '@aws-sdk/client-efs';
import { pageOf } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import type { Act, Handle } from './drivers.js';
import { COMMON_TAG_TEXT, type Simulated } from './fleet-model.js';
import { Fleet } from './fleet.js';
import { auditedTags, tagList } from './tagging.js';

const PAGE_SIZE = 100;

export interface FileSystem {
  /** How many it has once it is available. Default: 1. */
  readonly mountTargets: number;
}

export interface EfsFake {
  readonly fileSystems: Fleet<FileSystem, FileSystem>;
  addMountTarget(fileSystem: Handle, act?: Act): void;
}

export function efsFake(cloud: AwsCloud): EfsFake {
  const fileSystems = new Fleet<FileSystem, FileSystem>(cloud, {
    kind: 'efs-file-system',
    service: 'elasticfilesystem',
    createMs: 10_000,
    deleteMs: 10_000,
    tagText: COMMON_TAG_TEXT,
    details: ({ mountTargets = 1 }) => ({ mountTargets }),
    identify: ({ serial, account, region }) => ({
      id: `fs-${serial}`,
      arn: cloud.arn('elasticfilesystem', { account, region }, `file-system/fs-${serial}`),
      endpoint: `fs-${serial}.efs.${region}.amazonaws.com`,
    }),
    audits: {
      create: ({ ref, arn, name, tags }) => [
        'CreateFileSystem',
        { creationToken: name, tags: auditedTags(tags) },
        { fileSystemId: ref.id, fileSystemArn: arn },
      ],
      tag: ({ ref }, tags) => ['TagResource', { resourceId: ref.id, tags: auditedTags(tags) }],
      untag: ({ ref }, tagKeys) => ['UntagResource', { resourceId: ref.id, tagKeys }],
      delete: ({ ref }) => ['DeleteFileSystem', { fileSystemId: ref.id }],
    },
  });

  cloud.serve<EFS>({
    sdkId: 'EFS',
    name: 'elasticfilesystem',
    operations: {
      DescribeFileSystems({ FileSystemId, Marker }, call) {
        const found = fileSystems.select(call, FileSystemId, 'FileSystemNotFound');
        const { items, next } = pageOf(found, Marker, PAGE_SIZE);
        return { FileSystems: items.map(describe), Marker, NextMarker: next };
      },
    },
  });

  return {
    fileSystems,
    addMountTarget(handle, act = {}) {
      const system = fileSystems.current(handle);
      fileSystems.put({ ...system, mountTargets: system.mountTargets + 1 });
      fileSystems.audit(system, ['CreateMountTarget', { fileSystemId: system.ref.id }], act);
    },
  };
}

function describe(system: Simulated<FileSystem>): FileSystemDescription {
  return {
    OwnerId: system.ref.account,
    CreationToken: system.name,
    FileSystemId: system.ref.id,
    FileSystemArn: system.arn,
    Name: system.tags.Name,
    CreationTime: new Date(system.createdAt),
    LifeCycleState: system.stage as LifeCycleState,
    NumberOfMountTargets: system.stage === 'available' ? system.mountTargets : 0,
    SizeInBytes: { Value: 6144 },
    PerformanceMode: 'generalPurpose',
    Tags: tagList(system.tags),
  };
}
