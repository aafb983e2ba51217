import { readFile, writeFile } from 'node:fs/promises';
import { describe, expect, test } from '@jest/globals';
import { format, resolveConfig } from 'prettier';
import { readConfigFile } from '../../src/config/file.js';
import { resolveNow } from '../../src/engine/declarations/resolve.js';
import type { Kind } from '../../src/model/kind.js';
import type { Resource } from '../../src/model/resource.js';
import { awsKinds, awsWriters, catalog, gcpKinds } from '../../src/registry/registry.js';
import { createSources } from '../../src/registry/sources.js';
import { SANDBOX_HOME as home } from '../../src/sandbox/sandbox.js';
import { EVERY_KIND } from '../aws/kind-bench.js';
import { POLICY } from '../cli/operating/operator.js';
import { GCP } from '../gcp/fixtures.js';
import { Scene } from '../support/scene.js';

const code = (text: string) => `\`${text}\``;

function table(title: string, kinds: readonly Kind[]) {
  const forms = catalog.linkTypes.flatMap((type) => type.forms);
  const rows = kinds.map((kind) => [
    code(kind.name) + (kind.optional ? ' (optional)' : ''),
    kind.attributes
      .map((one) => (one === kind.defaultAttribute ? `**${code(one)}**` : code(one)))
      .join(', '),
    forms
      .filter((form) => form.accepts(kind))
      .map(({ keyword }) => code(keyword))
      .join(', '),
    kind.examples.map(code).join('<br>'),
  ]);
  const lines = [
    ['Kind', 'Attributes', 'A source for', 'References'],
    Array(4).fill('---'),
    ...rows,
  ];
  return `## ${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`;
}

/** Expects a file to be up to date. `npm run generate` updates it instead. */
async function expectGenerated(filepath: string, update: (text: string) => string) {
  const text = await readFile(filepath, 'utf8');
  const expected = await format(update(text), { ...(await resolveConfig(filepath)), filepath });
  if (process.env.UPDATE_DOCS) await writeFile(filepath, expected);
  else expect(text).toBe(expected);
}

describe('what `npm run generate` takes from the registry is up to date', () => {
  test('the tables of kinds', () =>
    expectGenerated('docs/kinds.md', (page) => {
      const introduction = page.slice(0, page.indexOf('-->') + 3);
      return [introduction, table('AWS', awsKinds), table('Google Cloud', gcpKinds)].join('\n\n');
    }));

  test("the README's count of kinds", () =>
    expectGenerated('README.md', (page) =>
      page.replace(/\d+(?= kinds\b)/, String(catalog.kinds.length)),
    ));

  test("the reads in the operator's policy", async () => {
    const settings = { ...(await readConfigFile('test/cdk/every-feature.yaml')), home };
    const grants = awsWriters.flatMap((writer) => writer.grants(settings, home.account));
    const needed = [
      ...awsKinds,
      { actions: awsKinds.flatMap((kind) => kind.otherActions ?? []) },
      ...grants.filter(({ access }) => access === 'read'),
    ];
    const elsewhere = POLICY.filter(({ Sid }) => /^Read(?!Resources$)/.test(Sid));
    const actions = [...new Set(needed.flatMap((one) => one.actions))].filter(
      (action) => !elsewhere.some(({ Action }) => Action.includes(action)),
    );
    await expectGenerated('docs/commands.md', (page) =>
      page.replace(/(?<="Sid": "ReadResources",[^[]*)\[[^\]]*\]/, JSON.stringify(actions.sort())),
    );
  });

  test("the kinds in the Google module's access.json", () =>
    expectGenerated('infra/gcp/access.json', (text) => {
      const kinds = gcpKinds.map(({ name, permissions, events }) => [
        name,
        { permissions, events: events.map(({ service, methods }) => ({ service, methods })) },
      ]);
      return JSON.stringify({ ...JSON.parse(text), kinds: Object.fromEntries(kinds) }, null, 2);
    }));
});

// test/gcp/kinds.test.ts also resolves each of Google's examples to a resource.
test('every example is a reference that a deployment accepts', async () => {
  const examples = catalog.kinds.flatMap((kind) => kind.examples);
  const links = examples.map((example, index) => [
    index,
    { parameter: { name: `/app/${index}`, from: example } },
  ]);
  const scene = await Scene.start({
    kinds: EVERY_KIND,
    parameters: ['/app/'],
    accounts: ['222222222222'],
    zones: [{ domain: 'example.com' }, { domain: 'example.org', project: 'acme' }],
    gcp: GCP,
    links: Object.fromEntries(links),
  });
  const rows = await scene.status();
  expect(rows).toHaveLength(examples.length);
  expect(rows.filter(({ reason }) => reason !== 'SourceNotFound')).toEqual([]);
});

test.each(awsKinds.map((kind) => [kind.name, kind] as const))(
  'a %s resolves by an ARN of the documented form and by its name, to documented attributes',
  async (name, kind) => {
    const scene = Scene.undeployed({ kinds: EVERY_KIND });
    const { arn } = scene.aws.resources.create(name, {
      name: kind.global ? 'example.com' : 'orders',
    });
    await scene.runUntilIdle();
    const reader = {
      catalog,
      settings: scene.settings,
      sources: createSources({ aws: scene.access() }),
    };
    const resolve = (text: string) => scene.complete(resolveNow(reader, text)) as Promise<Resource>;

    const resource = await resolve(arn);
    expect(resource).toMatchObject({ ref: { kind: name } });
    const offered = Object.entries(resource.attributes).filter(([, value]) => value !== undefined);
    expect(kind.attributes).toEqual(
      expect.arrayContaining(offered.map(([attribute]) => attribute)),
    );
    expect(await resolve(`${name}/${resource.attributes.name ?? resource.attributes.id}`)).toEqual(
      resource,
    );
    const shape = (text: string) =>
      /^arn:aws:([^:]+):[^:]*:[^:]*:(\W?[a-z-]+)/i.exec(text)?.slice(1);
    // A bucket's ARN has no type before its name.
    if (name === 's3-website') expect(kind.nameIn!(arn)).toBe('orders');
    else expect(kind.examples.map(shape)).toContainEqual(shape(arn));
  },
);
