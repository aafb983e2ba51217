import { CfnOutput, Duration, Stack } from 'aws-cdk-lib';
import {
  Alarm,
  ComparisonOperator,
  Dashboard,
  GraphWidget,
  LogQueryWidget,
  TreatMissingData,
  type IMetric,
  type MathExpression,
  type Metric,
  type MetricOptions,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { Topic, type ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import type { MetricName } from '../src/engine/contracts/ports.js';
import type { Settings } from '../src/model/config.js';
import { MISSED_SWEEPS } from '../src/model/topology.js';

/** The part of the `Latebind` construct that alarms and the dashboard use. */
type Monitored = Construct &
  Record<`metric${MetricName}`, (options?: MetricOptions) => Metric> & {
    readonly functions: Readonly<Record<string, LambdaFunction>>;
    readonly queues: Readonly<Record<string, IQueue>>;
    metricDeadLetters(): MathExpression;
  };

// A sweep can take this long, so a shorter period could pass without one finishing.
const SHORTEST_PERIOD_MINUTES = 5;
const WIDGET_WIDTH = 8;

export class Alarms extends Construct {
  readonly topic: ITopic;

  constructor(scope: Monitored, id: string, { sweepMinutes, alarmTopic }: Settings) {
    super(scope, id);
    const period = Duration.minutes(Math.max(sweepMinutes, SHORTEST_PERIOD_MINUTES));
    const aboveZero = {
      threshold: 0,
      comparisonOperator: ComparisonOperator.GREATER_THAN_THRESHOLD,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
    };
    // One bad sweep is tolerable, and a period may have no data, so require two out of three.
    const persisting = { ...aboveZero, evaluationPeriods: 3, datapointsToAlarm: 2 };
    const alarms = [
      new Alarm(this, 'LinksNeedingPerson', {
        ...aboveZero,
        alarmDescription: 'A link needs a person. Run `latebind status`.',
        metric: scope.metricLinksNeedingPerson({ period }),
        // Only sweeps report this metric, and missing sweeps have their own alarm.
        treatMissingData: TreatMissingData.IGNORE,
      }),
      new Alarm(this, 'DeadLetters', {
        ...aboveZero,
        alarmDescription: 'A message failed each time that it was tried. Run `latebind doctor`.',
        metric: scope.metricDeadLetters(),
      }),
      new Alarm(this, 'SweepFailures', {
        ...persisting,
        alarmDescription:
          'Sweeps cannot read some account, region or service. Run `latebind doctor`.',
        metric: scope.metricSweepFailures({ period }),
      }),
      new Alarm(this, 'EventPathFaults', {
        ...persisting,
        alarmDescription:
          'A trail or rule does not deliver events, so changes wait for the sweep. Run `latebind doctor`.',
        metric: scope.metricEventPathFaults({ period }),
      }),
      new Alarm(this, 'SweepOverdue', {
        alarmDescription: `No sweep has ended in ${MISSED_SWEEPS * period.toMinutes()} minutes. Run \`latebind doctor\`.`,
        metric: scope.metricSweepsCompleted({ period }),
        threshold: 1,
        comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
        evaluationPeriods: MISSED_SWEEPS,
        treatMissingData: TreatMissingData.BREACHING,
      }),
    ];

    this.topic = alarmTopic ? Topic.fromTopicArn(this, 'Topic', alarmTopic) : this.addTopic();
    for (const alarm of alarms) {
      alarm.addAlarmAction(new SnsAction(this.topic));
      alarm.addOkAction(new SnsAction(this.topic));
    }
    new CfnOutput(this, 'TopicArn', {
      key: 'AlarmTopicArn',
      description: 'Subscribe to this topic to hear of the alarms.',
      value: this.topic.topicArn,
    });
  }

  private addTopic(): ITopic {
    const topic = new Topic(this, 'Topic', { enforceSSL: true });
    // enforceSSL replaces the topic's default policy, so allow the account's alarms to publish
    // again.
    topic.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
        actions: ['sns:Publish'],
        resources: [topic.topicArn],
        conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(this).account } },
      }),
    );
    return topic;
  }
}

export function addDashboard(latebind: Monitored): void {
  const { stackName, region } = Stack.of(latebind);
  const functions = Object.entries(latebind.functions);
  const queues = Object.entries(latebind.queues);
  const graph = (title: string, left: IMetric[]): GraphWidget =>
    new GraphWidget({ title, left, width: WIDGET_WIDTH, leftYAxis: { min: 0 } });

  new Dashboard(latebind, 'Dashboard', {
    dashboardName: `${stackName}-${region}`,
    widgets: [
      [
        graph('Links that need a person', [latebind.metricLinksNeedingPerson()]),
        graph('Links written', [latebind.metricLinksWritten()]),
        graph('Sweeps, and what they found broken', [
          latebind.metricSweepsCompleted(),
          latebind.metricSweepFailures(),
          latebind.metricEventPathFaults(),
        ]),
      ],
      [
        graph('Dead letters', [latebind.metricDeadLetters()]),
        graph(
          'Age of the oldest message',
          queues.map(([label, queue]) => queue.metricApproximateAgeOfOldestMessage({ label })),
        ),
        graph(
          'Function errors',
          functions.map(([label, lambda]) => lambda.metricErrors({ label })),
        ),
      ],
      [
        new LogQueryWidget({
          title: 'Warnings and errors',
          width: 3 * WIDGET_WIDTH,
          logGroupNames: functions.map(([, lambda]) => lambda.logGroup.logGroupName),
          queryLines: [
            'fields @timestamp, service, message',
            "filter level in ['WARN', 'ERROR']",
            'sort @timestamp desc',
            'limit 50',
          ],
        }),
      ],
    ],
  });
}
