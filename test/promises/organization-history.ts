import { createHash } from 'node:crypto';
import { SHOP, startOrganization } from '../support/organization.js';
import { ZONE } from '../support/scene.js';

const hash = (index: number) => createHash('sha512').update(`${index}`).digest('base64url');

/** They do not compress, so the deployed config is stored in pages. */
export const SHARED = Array.from(
  { length: 1200 },
  (_, index) => `arn:aws:rds:us-east-1:${SHOP}:db:${hash(index)}`,
);

/** A synthetic history that leaves the items of an organization and of the audit in the ledger. */
export async function playOrganizationHistory() {
  const made = await startOrganization(
    () => ({ audit: true, alarms: true, shared: SHARED }),
    (scene) => {
      const { route53, ec2 } = scene.aws;
      scene.database('orders', 'orders.example.com', { account: SHOP });
      const { publicIp } = ec2.elasticIps.create({ name: 'eipalloc-0abc', delayMs: 0 });
      const put = (name: string, type: 'A' | 'CNAME', value: string) =>
        route53.putRecord(ZONE, { name: `${name}.example.com`, type, values: [value] });
      put('address', 'A', publicIp);
      put('reported', 'CNAME', 'gone-1.us-east-1.elb.amazonaws.com');
    },
  );
  made.scene.stack.stop();
  return made;
}
