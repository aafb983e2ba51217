import type { Fake } from './cloud.js';
import { firehoseFake } from './firehose.js';
import { kinesisFake } from './kinesis.js';
import { lambdaFake } from './lambda.js';
import { logsFake } from './logs.js';
import { ssmFake } from './ssm.js';

/** By the name under which tests reach each: `sandbox.aws.<name>`. */
export const linkFakes = {
  firehose: firehoseFake,
  kinesis: kinesisFake,
  lambda: lambdaFake,
  logs: logsFake,
  ssm: ssmFake,
} satisfies Record<string, Fake>;
