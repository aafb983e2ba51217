import { createHash } from 'node:crypto';
import type { Outcome } from '../../engine/writer.js';
import { logsId, type LogsTarget } from '../../links/logs.js';
import { matchesGlob } from '../../model/glob.js';
import { verdict } from '../../model/status.js';
import type { AwsAccess } from '../access.js';
import { arnOf } from '../arn.js';
import { textsAt, valuesAt } from '../event-paths.js';
import { lambdaSdk } from '../kinds/lambda-function.js';
import { unlessNotFound } from '../not-found.js';
import { LOGS_PRINCIPAL } from './logs-grants.js';
import { DONE, ONE_ATTEMPT, refused, type Steps } from './steps.js';

const INVOKE = 'lambda:InvokeFunction';
const STATEMENT_PREFIX = 'latebind-';

/** The statement in a function's policy that lets one filter deliver to it. */
export class InvokePermission {
  private readonly statementId: string;
  private readonly sourceArn: string;

  constructor(
    private readonly aws: AwsAccess,
    private readonly target: LogsTarget,
    private readonly functionArn: string,
  ) {
    const digest = createHash('sha256').update(logsId(target)).digest('hex');
    this.statementId = STATEMENT_PREFIX + digest.slice(0, 20);
    this.sourceArn = arnOf(aws.settings, 'logs', target, `log-group:${target.group}:*`);
  }

  /** Whose statement allows it, if any does. */
  async grantor(): Promise<'latebind' | 'another' | undefined> {
    const { LambdaClient, GetPolicyCommand } = await lambdaSdk();
    const command = new GetPolicyCommand({ FunctionName: this.functionArn });
    const call = this.aws.client(LambdaClient, this.target).send(command);
    const { Policy = '{}' } = (await unlessNotFound(call, 'ResourceNotFoundException')) ?? {};
    const statements = valuesAt(JSON.parse(Policy), 'Statement');
    if (statements.some((one) => textsAt(one, 'Sid')[0] === this.statementId)) return 'latebind';
    return statements.some((one) => this.isAllowedByAnother(one)) ? 'another' : undefined;
  }

  /** Adds nothing where the function's owner has already allowed it: a policy holds only 20 KB. */
  async grant(steps: Steps): Promise<Outcome> {
    const { account } = this.target;
    const grantor = await steps.read('lambda:GetPolicy', account, () => this.grantor());
    if (grantor.status !== 'read') return grantor;
    if (grantor.result) return DONE;

    const { LambdaClient, AddPermissionCommand } = await lambdaSdk();
    const input = {
      FunctionName: this.functionArn,
      StatementId: this.statementId,
      Action: INVOKE,
      Principal: LOGS_PRINCIPAL,
      SourceArn: this.sourceArn,
      SourceAccount: account,
    };
    const client = this.aws.client(LambdaClient, this.target, ONE_ATTEMPT);
    const outcome = await steps.run({
      action: 'lambda:AddPermission',
      account,
      send: () => client.send(new AddPermissionCommand(input)),
      passing: isConcurrentUpdate,
      explain: (error) => this.whyNotAdded(error),
    });
    if (outcome.status !== 'refused') return outcome;
    const { reason, message } = outcome.verdict;
    return refused(verdict(reason, `${this.lacking()} ${message}`));
  }

  async revoke(steps: Steps): Promise<Outcome> {
    const { account } = this.target;
    // Without the statement there is no principal for the grant's condition to match.
    const grantor = await steps.read('lambda:GetPolicy', account, () => this.grantor());
    if (grantor.status !== 'read') return grantor;
    if (grantor.result !== 'latebind') return DONE;

    const { LambdaClient, RemovePermissionCommand } = await lambdaSdk();
    const input = { FunctionName: this.functionArn, StatementId: this.statementId };
    const client = this.aws.client(LambdaClient, this.target, ONE_ATTEMPT);
    return steps.run({
      action: 'lambda:RemovePermission',
      account,
      send: () => client.send(new RemovePermissionCommand(input)),
      passing: isConcurrentUpdate,
      explain: ({ name }) => (name === 'ResourceNotFoundException' ? DONE : undefined),
    });
  }

  /** Says which permission a delivery needs. */
  lacking(): string {
    return `${this.functionArn} must allow ${INVOKE} to ${LOGS_PRINCIPAL} for ${this.sourceArn}.`;
  }

  /** Another filter's statement does not count, because it goes with that filter. */
  private isAllowedByAnother(statement: unknown): boolean {
    const sourceArns = valuesAt(statement, 'Condition')
      .flatMap((condition): unknown[] => Object.values(condition as object))
      .flatMap((test) => textsAt(test, 'aws:SourceArn'));
    return (
      !textsAt(statement, 'Sid')[0]?.startsWith(STATEMENT_PREFIX) &&
      textsAt(statement, 'Effect').includes('Allow') &&
      textsAt(statement, 'Action').some((action) => matchesGlob(action, INVOKE)) &&
      textsAt(statement, 'Principal.Service').some((name) =>
        [LOGS_PRINCIPAL, `logs.${this.target.region}.amazonaws.com`].includes(name),
      ) &&
      (sourceArns.length === 0 || sourceArns.some((arn) => matchesGlob(arn, this.sourceArn)))
    );
  }

  private whyNotAdded(error: Error): Outcome | undefined {
    switch (error.name) {
      case 'ResourceConflictException':
        return isConcurrentUpdate(error) ? { status: 'deferred' } : DONE;
      case 'ResourceNotFoundException':
        return refused(verdict('DestinationNotReady', 'The function cannot be found now.'));
      case 'PolicyLengthExceededException':
        return refused(
          verdict(
            'QuotaFull',
            'Its policy is full. Add one statement whose source ARN covers many log groups with a *, and latebind needs no more of its own.',
          ),
        );
      default:
        return undefined;
    }
  }
}

function isConcurrentUpdate({ name, message }: Error): boolean {
  return name === 'ResourceConflictException' && !message.includes('already exists');
}
