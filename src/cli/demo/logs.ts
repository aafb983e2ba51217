import { SANDBOX_HOME } from '../../sandbox/sandbox.js';
import { GOOGLE, PROJECT, type Scene } from './stage.js';

const { account, region } = SANDBOX_HOME;
const GROUP = '/aws/eks/shop/cluster';
const JOB = `projects/${PROJECT}/locations/us-east1/jobs/tick`;
const TAGS = { 'crossplane.io/claim-name': 'logs', app: 'ship', env: 'prod' };

export const logs: Scene = {
  title: 'a selector finds a destination that is created later',
  config: {
    kinds: ['logs-log-group', 'firehose-stream', 'kinesis-stream', 'gcp-pubsub-topic'],
    gcp: GOOGLE,
    logs: { destinations: [`arn:aws:*:*:${account}:*/ship-*`] },
    links: {
      eks: {
        on: `arn:aws:logs:${region}:${account}:log-group:${GROUP}`,
        logs: 'where:crossplane.io/claim-name=logs where:app=ship where:env=prod',
      },
      tick: {
        'scheduler-job': { name: JOB, where: { app: 'tick' }, schedule: '*/5 * * * *', data: 'go' },
      },
    },
  },

  async play(stage) {
    const { sandbox } = stage;
    const { aws, gcp } = sandbox;

    stage.say('EKS makes its log group. Nothing matches either selector yet.');
    const group = aws.logs.groups.create({ name: GROUP });
    await sandbox.runUntilIdle();
    await stage.status('NoMatch');
    const showFilters = (): void =>
      stage.table(
        ['FILTER', 'DESTINATION'],
        aws.logs
          .filters(group)
          .map((filter) => [filter.filterName ?? '', filter.destinationArn ?? '']),
        'The log group has no subscription filter.',
      );

    stage.say('Other tools create a Firehose stream and a Pub/Sub topic, under generated names.');
    const stream = aws.firehose.streams.create({ name: 'ship-x7k2', tags: TAGS });
    gcp.topics.create({ project: PROJECT, name: 'tick-7f3a', labels: { app: 'tick' } });
    stage.tags([stream]);
    await sandbox.runUntilIdle();
    await stage.status();
    showFilters();
    stage.note(
      `The job publishes to ${gcp.links.jobs.find(JOB)?.pubsubTarget?.topicName ?? 'no topic'}.`,
    );

    stage.say('A Kinesis stream with the same tags replaces it. The declaration stays as it is.');
    aws.resources.create('kinesis-stream', { name: 'ship-m9q4', tags: TAGS, delayMs: 0 });
    await sandbox.runUntilIdle();
    aws.resources.delete(stream);
    await sandbox.runUntilIdle();
    showFilters();
  },
};
