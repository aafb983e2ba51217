import type { AwsCloud, Fake } from './cloud.js';
import { endpointFakes } from './endpoint-fakes.js';
import { linkFakes } from './link-fakes.js';
import { Route53Fake } from './route53/fake.js';

const fakes = {
  route53: (cloud: AwsCloud) => new Route53Fake(cloud),
  ...endpointFakes,
  ...linkFakes,
} satisfies Record<string, Fake>;

export type AwsFakes = { readonly [Name in keyof typeof fakes]: ReturnType<(typeof fakes)[Name]> };

export function startFakes(cloud: AwsCloud): AwsFakes {
  const started = Object.entries<Fake>(fakes).map(([name, fake]) => [name, cloud.use(fake)]);
  return Object.fromEntries(started) as AwsFakes;
}
