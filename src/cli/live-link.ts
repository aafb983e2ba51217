import { goalOf, type Goal } from '../engine/apply/goal.js';
import { knownValues } from '../engine/apply/ownership.js';
import { linkTypeNamed } from '../engine/catalog.js';
import type { LinkRecord } from '../engine/ledger/records.js';
import type { LinkState } from '../engine/ledger/scope.js';
import type { Writer } from '../engine/writer.js';
import { awsWriters, catalog, gcpWriters } from '../registry.js';
import { deployedSettings, type Deployment } from './deployment.js';
import type { Entry } from './status/entries.js';

/** A link that apply has looked at. */
export type KnownLink = LinkState & Required<Pick<LinkState, 'record'>>;

export function linksOf(entries: readonly Entry[]): KnownLink[] {
  const links = new Set(entries.map(({ link }) => link));
  return [...links].filter((link): link is KnownLink => link?.record !== undefined);
}

/** What apply would want for a link now, and what is there, read with the caller's credentials. */
export class LinkReader {
  private readonly writers: ReadonlyMap<string, Pick<Writer, 'read'>>;

  constructor(private readonly deployment: Deployment) {
    const settings = deployedSettings(deployment);
    const [aws, gcp] = [deployment.cloud.aws(settings), deployment.cloud.gcp(settings)];
    this.writers = new Map([
      ...awsWriters.map((writer) => [writer.name, writer.connect(aws)] as const),
      ...gcpWriters.map((writer) => [writer.name, writer.connect(gcp)] as const),
    ]);
  }

  goal(link: KnownLink): Goal {
    const { deployment } = this;
    const record = link.record.value;
    const type = linkTypeNamed(catalog, record.type);
    return goalOf(link, record, type, deployedSettings(deployment), deployment.clock.now());
  }

  async live(record: LinkRecord): Promise<unknown> {
    const { id, scope, target } = record;
    const writer = this.writers.get(scope.slice(0, scope.indexOf(':')));
    if (!writer) throw new Error(`This version of latebind cannot read ${id}. Upgrade it.`);
    return (await writer.read([{ id, target, written: knownValues(record) }])).get(id);
  }
}
