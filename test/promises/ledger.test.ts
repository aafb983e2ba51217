import { beforeAll, describe, expect, test } from '@jest/globals';
import { systemClock, type Item } from '../../src/engine/contracts/ports.js';
import { Ledger } from '../../src/engine/ledger/ledger.js';
import { MemoryTable } from '../../src/engine/ledger/memory-table.js';
import { FORMAT_VERSION } from '../../src/engine/ledger/records.js';
import { readSnapshot } from '../../src/engine/ledger/snapshot.js';
import { catalog } from '../../src/registry/registry.js';
import { SHOP } from '../support/organization.js';
import { DAY, ZONE } from '../support/scene.js';
import { OPT_IN_ZONE, playHistory } from './history.js';
import { playOrganizationHistory, SHARED } from './organization-history.js';
import { ledgerNames, readLedger, storeLedger } from './stored-ledger.js';
import { cloudWrites, leftByFormat, restoreLedger } from './upgrade.js';

const NAMES = await ledgerNames();
const isOfOrganization = (name: string) => name.includes('organization');

function kindOf({ pk, sk }: Item) {
  const [partition] = pk.split('#');
  if (partition === 'scope') return `scope ${sk.split('|')[1]}`;
  return partition === 'control' ? `control ${sk}` : partition;
}

beforeAll(async () => {
  const word = process.env.STORE_LEDGER;
  if (!word) return;
  const name = NAMES.includes(`${FORMAT_VERSION}`) ? `${FORMAT_VERSION}-${word}` : FORMAT_VERSION;
  const { scene } = await (isOfOrganization(word) ? playOrganizationHistory() : playHistory());
  const [rows, items] = [await scene.status(), scene.stack.table.items()];
  await storeLedger(name, { writtenAt: Date.now(), rows, items });
});

describe.each(NAMES.filter((name) => !isOfOrganization(name)))(
  'the stored ledger of format %s',
  (format) => {
    /** Today's release, on the cloud and the ledger as the earlier one left them. */
    async function upgraded() {
      const left = await leftByFormat(format);
      await left.scene.deploy().runUntilIdle();
      return left;
    }

    test('shows the rows that it showed then', async () => {
      const { items, rows } = await readLedger(format);
      const snapshot = await readSnapshot(new Ledger(new MemoryTable(items), systemClock));
      expect(snapshot.rows).toMatchObject(rows);
    });

    test('has its unfinished work finished, and nothing written again', async () => {
      const { scene, rows } = await upgraded();

      const unfinished = [
        `dns:${ZONE}:interrupted.example.com`,
        `dns:${ZONE}:released.example.com`,
      ];
      const now = await scene.status();
      expect(unfinished.map((id) => now.find((row) => row.id === id))).toMatchObject([
        { state: 'Ready', owned: true },
        { state: 'Ready', owned: false },
      ]);
      for (const { message: _wording, ...row } of rows) {
        if (!unfinished.includes(row.id!)) expect(now).toContainEqual(expect.objectContaining(row));
      }
      expect(cloudWrites(scene)).toEqual([]);
    });

    test('still wakes what waits, and removes only what is its own', async () => {
      const { scene, cloud } = await upgraded();
      const { resources, route53, logs, ssm } = scene.aws;
      const { group, vpc, deleted: _gone, optIns: _later, ...sources } = cloud;
      expect(logs.filters(group)).toHaveLength(1);
      expect(route53.zone('ZPRIVATE').vpcs.size).toBe(2);

      scene.database('later', '', { tags: {} });
      resources.untag(vpc, ['latebind:zones']);
      for (const source of Object.values(sources)) resources.delete(source);
      await scene.runUntilIdle();

      expect(scene.records().map(({ name }) => name)).toEqual(
        ['foreign', 'later', 'released'].map((name) => `${name}.example.com`),
      );
      expect(ssm.parameters()).toEqual({});
      expect(logs.filters(group)).toEqual([]);
      expect(route53.zone('ZPRIVATE').vpcs.size).toBe(1);
    });
  },
);

test.each(NAMES.filter(isOfOrganization))(
  'the stored ledger of format %s keeps its members, its pages and what the audit has seen',
  async (name) => {
    const { scene } = await playOrganizationHistory();
    const rows = await restoreLedger(scene, name);
    const { ledger } = scene.deps;
    expect(await ledger.control('settings')).toMatchObject({ shared: SHARED });
    expect((await ledger.members.get(SHOP))?.value.units).toEqual(
      scene.aws.organization.unitsOf(SHOP),
    );

    const { elasticIps } = scene.aws.ec2;
    elasticIps.delete(elasticIps.all()[0]!, { delayMs: 0 });
    scene.stack.findings.length = 0;
    await scene.runFor(DAY);
    await scene.deploy().runUntilIdle();
    expect(await scene.status()).toMatchObject(rows.map(({ message: _wording, ...row }) => row));
    expect(scene.stack.findings).toMatchObject([{ name: 'address.example.com' }]);
    expect(cloudWrites(scene)).toEqual([]);
  },
);

test('a stored ledger still removes its routed records, validation and delegation', async () => {
  const { scene, cloud } = await leftByFormat('2-routing');
  const { weighted, certificate, child } = cloud.optIns;
  await scene.deploy().runUntilIdle();
  expect(scene.records(OPT_IN_ZONE)).toHaveLength(4);

  for (const source of [...weighted, certificate]) scene.aws.resources.delete(source);
  scene.aws.route53.deleteZone(child);
  await scene.runUntilIdle();
  expect(scene.records(OPT_IN_ZONE)).toEqual([]);
});

test('every format has a stored ledger', async () => {
  const formats = Array.from({ length: FORMAT_VERSION }, (_, index) => `${index + 1}`);
  expect(await ledgerNames()).toEqual(expect.arrayContaining(formats));
});

test("today's format is stored with every type of link, and every kind of item", async () => {
  const names = (await ledgerNames()).filter((name) => parseInt(name) === FORMAT_VERSION);
  const stored = await Promise.all(names.map(readLedger));
  const [items, rows] = [stored.flatMap((one) => one.items), stored.flatMap((one) => one.rows)];
  const today = [];
  for (const play of [playHistory, playOrganizationHistory])
    today.push(...(await play()).scene.stack.table.items().map(kindOf));

  const written = rows.filter(({ owned }) => owned).map(({ id }) => id!.split(':')[0]);
  expect(new Set(written)).toEqual(new Set(catalog.linkTypes.map(({ name }) => name)));
  expect(new Set(items.map(kindOf))).toEqual(new Set(today));
  expect(today).toEqual(expect.arrayContaining(['member', 'place', 'audit', 'page']));
});
