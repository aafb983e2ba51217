import { describe, expect, test } from '@jest/globals';
import { AUDIT_DETAIL_TYPE } from '../../../src/aws/event-selectors.js';
import { TAGGING_ACTION } from '../../../src/aws/tags.js';
import type { Settings } from '../../../src/model/config.js';
import { placesOf, type Kind } from '../../../src/model/kind.js';
import { awsKinds } from '../../../src/registry/registry.js';
import { awsError } from '../../../src/sandbox/aws/errors.js';
import { errorText } from '../../../src/util/error-text.js';
import { HOUR, kindBench } from '../kind-bench.js';

const OTHER = { account: '222222222222', region: 'eu-central-1' };
const CONFIG = {
  regions: ['us-east-1', OTHER.region],
  accounts: [OTHER.account],
  zones: [{ domain: '*.example.com' }, { domain: '*.example.com', account: OTHER.account }],
};
// Out of order, and in the characters that every service takes.
const TAGS = { team: 'shop', 'latebind-dns': 'web.example.com ttl=30' };

/** A bucket's ARN has its name, but not its place. */
function idIn(kind: Kind, text: string, settings: Settings) {
  return kind.parse(text, settings)?.id ?? kind.nameIn?.(text);
}

test('the sandbox can drive every kind', () => {
  const { aws } = kindBench(CONFIG);
  expect(aws.resources.kinds().sort()).toEqual(awsKinds.map(({ name }) => name).sort());
});

describe.each(awsKinds.map((kind) => [kind.name, kind] as const))('%s', (name, kind) => {
  async function withOne(place = {}) {
    const bench = kindBench(CONFIG);
    const one = bench.aws.resources.create(name, { tags: TAGS, ...place });
    await bench.sandbox.runFor(HOUR);
    return { ...bench, one };
  }

  test('describes itself for the docs, the policies and the template checker', () => {
    expect(awsKinds.filter((other) => other.name === name)).toHaveLength(1);
    expect(kind.attributes).toContain(kind.defaultAttribute);
    expect(kind.cloudFormation[0]).toMatch(/^AWS::\w+::\w+$/);
    expect(kind.terraform[0]).toMatch(/^aws_\w+$/);
    expect(kind.listsLateTags ?? false).toBe(kind.actions.includes(TAGGING_ACTION));
  });

  test('parses its examples, and nothing that only resembles them', () => {
    const { settings } = kindBench(CONFIG);
    expect(kind.examples).not.toHaveLength(0);
    for (const example of kind.examples) {
      expect(idIn(kind, example, settings)).toBeDefined();
      expect(kind.parse(example, settings)?.kind ?? name).toBe(name);
      const otherService = example.replace(/^arn:aws:[^:]+/, 'arn:aws:sns');
      const withoutResource = `${example.split(':').slice(0, 5).join(':')}:`;
      for (const text of [otherService, withoutResource, 'arn:aws', 'two words', '']) {
        expect(idIn(kind, text, settings)).toBeUndefined();
      }
    }
  });

  test('parses the ARNs of the European Sovereign Cloud', () => {
    const home = { partition: 'aws-eusc', region: 'eusc-de-east-1' };
    const { settings } = kindBench({}, { home });
    for (const example of kind.examples) {
      const there = example.replace('arn:aws:', 'arn:aws-eusc:').replace('us-east-1', home.region);
      expect(idIn(kind, there, settings)).toBe(idIn(kind, example, settings));
    }
  });

  test("leaves other kinds' references alone", () => {
    const { settings } = kindBench(CONFIG);
    const sharingOneForm = ['rds-cluster', 'docdb-cluster', 'neptune-cluster'];
    const accepted = awsKinds.filter(({ examples }) =>
      examples.some((one) => idIn(kind, one, settings)),
    );
    expect(accepted.map((other) => other.name)).toEqual(
      sharingOneForm.includes(name) ? sharingOneForm : [name],
    );
  });

  test('reads a resource with its tags and the attributes that it promises', async () => {
    const { read, one, settings } = await withOne();
    const resource = (await read(one))!;
    expect(resource).toMatchObject({ ref: one.ref, uri: one.arn, phase: 'ready' });
    expect(resource.tags).toEqual(TAGS);
    if (name === 's3-website') expect(kind.nameIn!(resource.uri)).toBe(one.ref.id);
    else expect(kind.parse(resource.uri, settings)).toEqual(one.ref);
    expect(kind.attributes).toEqual(expect.arrayContaining(Object.keys(resource.attributes)));
    expect(resource.attributes[kind.defaultAttribute]).toMatch(/^\S+$/);
  });

  test('lists exactly what it reads, from creation to deletion', async () => {
    const { aws, sandbox, read, list } = kindBench(CONFIG);
    const one = aws.resources.create(name, { tags: TAGS });
    const steps = [
      () => undefined,
      () => sandbox.runFor(HOUR),
      () => aws.resources.untag(one, Object.keys(TAGS)),
      () => aws.resources.delete(one),
      () => sandbox.runFor(2 * HOUR),
    ];
    for (const step of steps) {
      await step();
      const resource = await read(one);
      // As text, since the order of keys must not differ either.
      expect(JSON.stringify(await list(name))).toBe(JSON.stringify(resource ? [resource] : []));
    }
  });

  test('shows no change while nothing is done to it', async () => {
    const { sandbox, read, one } = await withOne();
    const before = await read(one);
    await sandbox.runFor(24 * HOUR);
    expect(await read(one)).toEqual(before);
  });

  test('never shows a resource that is being created without its tags', async () => {
    const { aws, read } = kindBench(CONFIG);
    const resource = await read(aws.resources.create(name, { tags: TAGS }));
    expect([TAGS, undefined]).toContainEqual(resource!.tags);
  });

  test('is never ready once deleted, and in the end is not found', async () => {
    const { aws, sandbox, read, one } = await withOne();
    aws.resources.delete(one);
    expect(['deleting', undefined]).toContain((await read(one))?.phase);
    await sandbox.runFor(2 * HOUR);
    expect(await read(one)).toBeUndefined();
  });

  test('keeps accounts and regions apart', async () => {
    const { read, list, one, settings, delivered } = await withOne(OTHER);
    const place = placesOf(kind, settings).at(-1)!;
    expect(one.ref).toMatchObject(place);
    expect(await list(name)).toEqual([]);
    expect(await list(name, place)).toEqual([await read(one)]);
    expect(delivered()[0]!.hints).toContainEqual(expect.objectContaining({ ref: one.ref }));
  });

  test('gives no resource while any one of its calls is denied', async () => {
    const { sandbox, read, list, one } = await withOne();
    const error = awsError('AccessDeniedException', 'Not allowed.', 403);
    for (const attempt of [() => read(one), () => list(name)]) {
      sandbox.wire.calls.length = 0;
      await attempt();
      const operations = new Set(sandbox.wire.calls.map(({ operation }) => operation));
      expect(operations.size).toBeGreaterThan(0);
      for (const operation of operations) {
        const fault = { type: 'refuse', error } as const;
        const stop = sandbox.wire.inject((call) =>
          call.operation === operation ? fault : undefined,
        );
        const unreadable = [{ unreadable: expect.any(String), error: errorText(error) }];
        expect([error, unreadable]).toContainEqual(
          await attempt().catch((thrown: unknown) => thrown),
        );
        stop();
      }
    }
  });

  test('takes throttled tags as unreadable, and a throttled description as doubt', async () => {
    const { sandbox, read, list, one } = await withOne();
    const fault = { type: 'refuse', error: awsError('Throttling', 'Rate exceeded') } as const;
    sandbox.wire.inject(({ operation }) =>
      /Tags|GetResources/.test(operation) ? fault : undefined,
    );
    expect([TAGS, undefined]).toContainEqual((await read(one))!.tags);
    const listed = await list(name).then(
      ([first]) => first!.tags,
      (thrown: unknown) => thrown,
    );
    expect([TAGS, undefined, fault.error]).toContainEqual(listed);
    sandbox.wire.inject(() => fault);
    await expect(read(one)).rejects.toBe(fault.error);
    await expect(list(name)).rejects.toBe(fault.error);
  });

  test('lists several pages in few calls', async () => {
    const { aws, sandbox, list } = kindBench(CONFIG);
    const ids = Array.from({ length: 210 }, () => {
      return aws.resources.create(name, { tags: TAGS, delayMs: 0, silent: true }).ref.id;
    });
    await sandbox.runFor(HOUR);
    const listed = await list(name);
    expect(listed.map(({ ref }) => ref.id).sort()).toEqual(ids.sort());
    expect(listed.map(({ tags }) => tags)).toEqual(ids.map(() => TAGS));
    // These APIs describe only five at a time, or leave out of a listing whether an item works.
    // These APIs need a call for each resource. Add a kind here only if its API does too.
    const limits: Record<string, number> = {
      'opensearch-domain': 46,
      'firehose-stream': 216,
      'efs-file-system': 213,
      'eks-cluster': 213,
      'global-accelerator': 213,
      'cognito-user-pool': 424,
      'msk-cluster': 423,
      's3-website': 421,
      'acm-certificate': 217,
      'ses-identity': 213,
    };
    expect(sandbox.wire.calls.length).toBeLessThanOrEqual(limits[name] ?? 25);
  });

  test('makes exactly the calls that its actions allow', async () => {
    const { sandbox, read, list, one } = await withOne();
    await read(one);
    await list(name);
    const used = sandbox.wire.calls.map(({ service, operation }) =>
      service === 'apigateway'
        ? 'apigateway:GET'
        : `${service}:${operation}`.replace('s3:ListBuckets', 's3:ListAllMyBuckets'),
    );
    expect(new Set(used)).toEqual(new Set(kind.actions));
  });

  test('hears of its creation, tags and deletion from the audit log alone', async () => {
    const { aws, sandbox, delivered } = kindBench(CONFIG);
    const one = aws.resources.create(name);
    const steps = [
      () => sandbox.runFor(HOUR),
      () => aws.resources.tag(one, TAGS),
      () => aws.resources.untag(one, ['team']),
      () => aws.resources.delete(one),
    ];
    for (const step of steps) {
      await step();
      const audited = delivered().filter(({ event }) => event['detail-type'] === AUDIT_DETAIL_TYPE);
      const own = audited
        .flatMap(({ hints }) => hints)
        .filter((hint) => ('ref' in hint ? hint.ref.kind : 'kind' in hint && hint.kind) === name);
      const deleted = step === steps.at(-1) || undefined;
      expect({ ...own[0], facts: undefined }).toEqual({ type: 'resource', ref: one.ref, deleted });
    }
  });

  test("understands all of its service's other events", async () => {
    const { aws, sandbox, one, delivered } = await withOne();
    aws.resources.tag(one, { team: 'bank' });
    aws.resources.delete(one);
    await sandbox.runFor(HOUR);
    const emitted = sandbox.bus.emitted.length;
    const events = delivered();
    expect(events).toHaveLength(emitted);
    for (const { hints } of events) {
      expect(hints).toContainEqual(expect.objectContaining({ ref: one.ref }));
    }
  });

  if (kind.listsByIds) {
    test('lists just those that are asked for and exist', async () => {
      const { aws, read, list, one } = await withOne();
      aws.resources.create(name);
      expect(await list(name, undefined, [one.ref.id, 'absent'])).toEqual([await read(one)]);
    });
  }

  if (kind.events.some(({ tags }) => tags)) {
    test('announces the declarations in its create call, and no other tag', async () => {
      const { one, delivered } = await withOne();
      const announced = { 'latebind-dns': TAGS['latebind-dns'] };
      expect(delivered()[0]!.hints).toContainEqual({ type: 'resource', ref: one.ref, announced });
    });
  }
});
