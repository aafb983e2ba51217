import { join } from 'node:path';
import { stringify } from 'yaml';
import { folderWith, runCommand } from '../run-command.js';

export const CONFIG = 'zones: [{ domain: example.com }]\n';
export const GCP = `gcp:
  projects: [acme]
  identityProvider: projects/1/locations/global/workloadIdentityPools/p/providers/aws
  serviceAccount: latebind@acme.iam.gserviceaccount.com
`;

interface Entry {
  readonly file: string;
  readonly line: number | null;
  readonly field: string | null;
  readonly message: string;
}

interface CheckJson {
  readonly claims: (Omit<Entry, 'message'> & {
    type: string;
    name: string;
    conditional: boolean;
  })[];
  readonly faults: (Entry & { reason: string | null })[];
  readonly unchecked: Entry[];
  readonly notes: Entry[];
}

/** Runs `check --json` on these paths. */
export async function checkPaths(config: string, argv: readonly string[]) {
  const { code, stdout, stderr } = await runCommand([
    'check',
    '--json',
    '--config',
    config,
    ...argv,
  ]);
  if (stderr) throw new Error(stderr);
  const report = JSON.parse(stdout) as CheckJson;
  return { code, ...report, names: report.claims.map(({ name }) => name) };
}

/** Runs `check --json` on files with these contents. */
export function check(contents: string | string[], config = CONFIG, options: string[] = []) {
  const files = Object.fromEntries([contents].flat().map((text, index) => [`file${index}`, text]));
  const folder = folderWith({ ...files, 'latebind.yaml': config });
  const paths = Object.keys(files).map((name) => join(folder, name));
  return checkPaths(join(folder, 'latebind.yaml'), [...options, ...paths]);
}

export function tagged(value: string, type = 'AWS::RDS::DBInstance', key = 'latebind:dns') {
  return { Type: type, Properties: { Tags: [{ Key: key, Value: value }] } };
}

export function template(resources: Record<string, object>): string {
  return stringify({ Resources: resources });
}

/** A synthetic plan, shaped as `tofu show -json` prints one. */
export function plan(changes: Record<string, object>): string {
  const resource_changes = Object.entries(changes).map(([address, change]) => ({
    address,
    mode: address.startsWith('data.') ? 'data' : 'managed',
    type: address.split('.').at(-2),
    change: {
      actions: ['create'],
      before: null,
      after_unknown: {},
      after_sensitive: {},
      ...change,
    },
  }));
  return JSON.stringify({ format_version: '1.2', resource_changes });
}
