import type { Template } from 'aws-cdk-lib/assertions';
import { matchesGlob } from '../../src/model/glob.js';
import { propertiesOf } from './synthesize.js';

type Texts = string | string[];

export interface Statement {
  Effect: 'Allow' | 'Deny';
  Action: Texts;
  Resource?: Texts;
  Principal?: Record<string, Texts>;
  Condition?: Record<string, Record<string, Texts>>;
}

/** One thing that IAM is asked. */
export interface Question {
  action: string;
  resource: string;
  context?: Record<string, Texts | undefined>;
}

export interface DeployedRole {
  statements: Statement[];
  trust: Statement[];
}

/**
 * A role as it would be deployed to an account. The ARN of one of the stack's own resources reads
 * as `<its logical ID>.Arn`.
 */
export function deployedRole(template: Template, roleName: string, account: string): DeployedRole {
  const roles = template.findResources('AWS::IAM::Role', { Properties: { RoleName: roleName } });
  const [logicalId, role] = Object.entries(roles)[0] ?? [];
  if (!role) throw new Error(`The template has no role ${roleName}.`);
  const statements = ['AWS::IAM::Policy', 'AWS::IAM::ManagedPolicy']
    .flatMap((type) => propertiesOf(template, type))
    .filter(({ Roles }) => Roles.some(({ Ref }: { Ref: string }) => Ref === logicalId))
    .flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
  const trust = role.Properties.AssumeRolePolicyDocument.Statement;
  return resolve({ statements, trust }, account) as DeployedRole;
}

export function actionsOf({ statements }: DeployedRole) {
  const allowed = statements.filter(({ Effect }) => Effect === 'Allow');
  return [...new Set(allowed.flatMap(({ Action }) => Action))].sort();
}

/** IAM's decision on identity policies: some statement allows it, and none denies it. */
export function isAllowed(statements: Statement[], { action, resource, context = {} }: Question) {
  const applying = statements.filter(
    ({ Action, Resource = '*', Condition = {} }) =>
      list(Action).some((pattern) => matchesGlob(pattern.toLowerCase(), action.toLowerCase())) &&
      list(Resource).some((pattern) => matchesGlob(pattern, resource)) &&
      Object.entries(Condition).every(([operator, tests]) =>
        Object.entries(tests).every(([key, wanted]) => holds(operator, list(wanted), context[key])),
      ),
  );
  return applying.length > 0 && applying.every(({ Effect }) => Effect === 'Allow');
}

function holds(operator: string, wanted: string[], given: Texts | undefined) {
  const parts =
    /^(?:(ForAllValues|ForAnyValue):)?(?:String|Arn)(Not)?(Equals|Like)(IfExists)?$/.exec(operator);
  if (!parts) throw new Error(`This evaluator does not know the operator ${operator}.`);
  const [, quantifier, negated, comparison, ifExists] = parts;
  const passes = (value: string) =>
    wanted.some((one) => (comparison === 'Like' ? matchesGlob(one, value) : one === value)) !==
    Boolean(negated);

  if (given === undefined && ifExists) return true;
  const values = list(given ?? []);
  if (quantifier === 'ForAllValues') return values.every(passes);
  if (quantifier === 'ForAnyValue') return values.some(passes);
  if (Array.isArray(given)) throw new Error(`${operator} needs a quantifier for several values.`);
  return given === undefined ? Boolean(negated) : passes(given);
}

function list(texts: Texts) {
  return typeof texts === 'string' ? [texts] : texts;
}

export function resolve(value: unknown, account: string): unknown {
  if (Array.isArray(value)) return value.map((item) => resolve(item, account));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, resolve(item, account)]);
  const resolved = Object.fromEntries(entries);
  if (resolved['Fn::Join']) return resolved['Fn::Join'][1].join(resolved['Fn::Join'][0]);
  if (resolved['Fn::GetAtt']) return resolved['Fn::GetAtt'].join('.');
  if (resolved.Ref === 'AWS::AccountId') return account;
  if (resolved.Ref === 'AWS::Partition') return 'aws';
  return resolved.Ref ?? resolved;
}
