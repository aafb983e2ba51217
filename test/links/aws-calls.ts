import { awsWriters } from '../../src/aws/writers/index.js';
import { awsError } from '../../src/sandbox/aws/errors.js';
import type { Sandbox } from '../../src/sandbox/sandbox.js';
import type { Call, Fault } from '../../src/sandbox/wire.js';

export const [HOME, SPOKE, THIRD] = ['111111111111', '222222222222', '333333333333'];

const WRITTEN_SERVICES = ['route53', 'logs', 'lambda', 'ssm', 'elasticloadbalancing'];

const actionOf = ({ service, operation }: Call) => `${service}:${operation}`;
const byWriters = ({ wire }: Sandbox) =>
  wire.calls.filter((call) => call.function === 'apply' && WRITTEN_SERVICES.includes(call.service));

export const calling = (operation: string) => (call: Call) => call.operation === operation;

export const cloudWrites = (sandbox: Sandbox) => byWriters(sandbox).filter(({ writes }) => writes);

export function denied(call: Call): Fault {
  const message = `User is not authorized to perform: ${actionOf(call)}`;
  return { type: 'refuse', error: awsError('AccessDeniedException', message, 403) };
}

/** The actions that apply used in an account whose grants do not hold them. */
export function ungrantedCalls(sandbox: Sandbox) {
  const isGranted = (call: Call) =>
    awsWriters
      .flatMap((writer) => writer.grants(sandbox.settings, call.account))
      .some(({ actions }) => actions.includes(actionOf(call)));
  const ungranted = byWriters(sandbox).filter((call) => !isGranted(call));
  return [...new Set(ungranted.map((call) => `${actionOf(call)} in ${call.account}`))];
}
