// What a user's own CDK app looks like. check-package compiles and runs it outside the checkout.
import { App, Stack } from 'aws-cdk-lib';
import { Latebind, type LatebindProps } from 'latebind';

const config: LatebindProps = { zones: [{ domain: 'example.com' }] };
const stack = new Stack(new App(), 'Dns');
const latebind = new Latebind(stack, 'Latebind', config);
latebind.metricLinksNeedingPerson().createAlarm(stack, 'NeedsPerson', {
  threshold: 1,
  evaluationPeriods: 1,
});

// @ts-expect-error The props are typed.
export const wrong: LatebindProps = { sweepMinutes: 'often' };
// @ts-expect-error So is what the construct exposes.
export const missing = latebind.queues.orders;
