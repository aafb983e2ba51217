import { Duration } from 'aws-cdk-lib';
import { CfnEventBus, CfnEventBusPolicy, Schedule, type CfnRule } from 'aws-cdk-lib/aws-events';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { inboxArn, inboxName, rulePrefix } from '../src/aws/deployed-names.js';
import { hintBody } from '../src/engine/hint.js';
import { deploymentPattern } from '../src/event-rules.js';
import { GCP_EVENT_PATTERN } from '../src/gcp/events.js';
import type { Settings } from '../src/model/config.js';
import { spokeAccounts, spokePlaces } from '../src/spokes.js';
import { addRule, rulesHere, type RuleProps } from './rules.js';

/** Every way into the hints queue: services' events, the spokes, Google, and the sweep. */
export class HintRules extends Construct {
  constructor(
    scope: Construct,
    id: string,
    private readonly settings: Settings,
    private readonly hints: IQueue,
  ) {
    super(scope, id);
    const { home } = settings;

    for (const { name, pattern } of rulesHere(this, settings)) {
      this.add({ name, description: `What aws.${name} reports`, eventPattern: pattern });
    }
    this.add(
      {
        name: 'sweep',
        description: 'Starts a sweep',
        scheduleExpression: Schedule.rate(Duration.minutes(settings.sweepMinutes)).expressionString,
      },
      hintBody({ type: 'sweep' }),
    );
    this.add({
      name: 'deployed',
      description: 'Starts a sweep when this stack has been deployed',
      eventPattern: deploymentPattern(settings),
    });
    if (settings.gcp?.pushAccount) {
      this.add({
        name: 'gcp',
        description: "Google's audit logs",
        eventPattern: GCP_EVENT_PATTERN,
      });
    }
    if (spokePlaces(settings).length > 0) this.addInbox();

    const rules = `arn:${home.partition}:events:${home.region}:${home.account}:rule`;
    hints.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal('events.amazonaws.com')],
        actions: ['sqs:SendMessage'],
        resources: [hints.queueArn],
        conditions: {
          ArnLike: {
            'aws:SourceArn': [`${rules}/${rulePrefix(home)}*`, `${rules}/${inboxName(home)}/*`],
          },
        },
      }),
    );
  }

  private add(props: Omit<RuleProps, 'target'>, input?: string): CfnRule {
    return addRule(this, this.settings.home, {
      ...props,
      target: { arn: this.hints.queueArn, input },
    });
  }

  /** On the default bus, another account's events would also set off this account's own rules. */
  private addInbox(): void {
    const { home } = this.settings;
    const bus = new CfnEventBus(this, 'Inbox', { name: inboxName(home) });
    const rule = this.add({
      name: 'spokes',
      description: 'What the spokes forward',
      eventBusName: inboxName(home),
      eventPattern: { source: [{ prefix: 'aws.' }] },
    });
    rule.node.addDependency(bus);

    const accounts = spokeAccounts(this.settings);
    if (accounts.length === 0) return;
    new CfnEventBusPolicy(this, 'InboxPolicy', {
      eventBusName: bus.ref,
      statementId: 'Spokes',
      statement: {
        Effect: 'Allow',
        Principal: { AWS: accounts.map((account) => `arn:${home.partition}:iam::${account}:root`) },
        Action: 'events:PutEvents',
        Resource: inboxArn(home),
      },
    });
  }
}
