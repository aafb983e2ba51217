import type { FileSystemDescription } from '@aws-sdk/client-efs';
import { lazy } from '../../engine/lazy.js';
import type { Settings } from '../../model/config.js';
import type { Place, Resource } from '../../model/resource.js';
import { arnParser } from '../arn.js';
import { request, response } from '../event-paths.js';
import type { AwsKind } from '../kind.js';
import { unlessNotFound } from '../not-found.js';
import { OUTSIDE_COMMON_SET, tagMap } from '../tags.js';
import { lifecycleOf, type StatusWords } from './lifecycle.js';

const sdk = lazy(() => import('@aws-sdk/client-efs'));

const KIND = 'efs-file-system';
const SERVICE = 'elasticfilesystem';
const STATUSES: StatusWords = { pending: ['creating'], deleting: ['deleting', 'deleted'] };

export const efsFileSystem: AwsKind = {
  name: KIND,
  cloud: 'aws',
  attributes: ['id', 'name', 'arn', 'endpoint', 'port'],
  defaultAttribute: 'endpoint',
  examples: ['arn:aws:elasticfilesystem:us-east-1:111111111111:file-system/fs-0123456789abcdef0'],
  cloudFormation: ['AWS::EFS::FileSystem'],
  terraform: ['aws_efs_file_system'],
  refusedInTags: OUTSIDE_COMMON_SET,
  actions: [`${SERVICE}:DescribeFileSystems`],
  events: [
    {
      service: SERVICE,
      calls: ['CreateFileSystem'],
      paths: [response('fileSystemId')],
      tags: request('tags'),
    },
    {
      service: SERVICE,
      calls: [
        'CreateMountTarget',
        'DeleteMountTarget',
        'DeleteFileSystem',
        'CreateTags',
        'DeleteTags',
        'TagResource',
        'UntagResource',
      ],
      paths: [request('fileSystemId'), request('resourceId')],
    },
  ],

  parse: arnParser(KIND, { service: SERVICE, resource: /^file-system\/(fs-[0-9a-f]{8,40})$/ }),
  // Access points are tagged by the same calls.
  idFromEvent: (text) => (text.startsWith('fs-') ? text : undefined),

  async read(aws, ref) {
    const { EFSClient, DescribeFileSystemsCommand } = await sdk();
    const command = new DescribeFileSystemsCommand({ FileSystemId: ref.id });
    const call = aws.client(EFSClient, ref).send(command);
    const system = (await unlessNotFound(call, 'FileSystemNotFound'))?.FileSystems?.[0];
    return system && toResource(system, ref, aws.settings);
  },

  async *list(aws, place) {
    const { EFSClient, paginateDescribeFileSystems } = await sdk();
    const client = aws.client(EFSClient, place);
    for await (const page of paginateDescribeFileSystems({ client }, {})) {
      yield* (page.FileSystems ?? []).map((system) => toResource(system, place, aws.settings));
    }
  },
};

function toResource(
  system: FileSystemDescription,
  { account, region }: Place,
  { home }: Settings,
): Resource {
  const { FileSystemId: id = '', FileSystemArn: arn = '' } = system;
  // The API does not give this name, which resolves only through a mount target.
  const endpoint = `${id}.efs.${region}.amazonaws.com${home.partition === 'aws-cn' ? '.cn' : ''}`;
  return {
    ref: { kind: KIND, account, region, id },
    uri: arn,
    ...lifecycleOf(system.LifeCycleState, STATUSES, !!system.NumberOfMountTargets),
    tags: tagMap(system.Tags),
    attributes: { id, name: system.Name || undefined, arn, endpoint, port: '2049' },
    immutableId: id,
    createdAt: system.CreationTime?.getTime(),
  };
}
