import type { AwsKind } from '../kind.js';
import { firehoseStream } from './firehose-stream.js';
import { kinesisStream } from './kinesis-stream.js';
import { lambdaFunction } from './lambda-function.js';
import { logsDestination } from './logs-destination.js';
import { logsLogGroup } from './logs-log-group.js';

export const logKinds: readonly AwsKind[] = [
  logsLogGroup,
  kinesisStream,
  firehoseStream,
  lambdaFunction,
  logsDestination,
];
