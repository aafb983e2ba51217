import { systemClock } from '../../src/engine/contracts/ports.js';
import { Ledger } from '../../src/engine/ledger/ledger.js';
import { requestOnLink } from '../../src/engine/requests/requests.js';
import type { LinkEntry } from '../../src/model/config.js';
import type { Handle } from '../../src/sandbox/aws/drivers.js';
import { SANDBOX_HOME, type Sandbox } from '../../src/sandbox/sandbox.js';
import { choose, type History, type Step } from './history.js';
import { RightsOracle, ZONE, type Source } from './oracle/rights.js';
import { ThemedPerformance } from './performance.js';
import type { Report } from './report.js';

const ACCOUNTS = ['200000000001', '200000000002', '200000000003'];
const POOL = 'pool.example.com';
const SHARED = 'shared.example.com';

/** Plays a history in which accounts join, move, leave and close while their teams work. */
export class OrganizationPerformance extends ThemedPerformance {
  private readonly oracle: RightsOracle;
  private readonly units: string[];
  /** All names come from `each` entries, and their OU limits the rights instead of `claimants`. */
  private readonly byEntries: boolean;
  private readonly handles = new Map<Source, Handle>();
  private readonly members = new Set<string>();
  private readonly closed = new Set<string>();

  constructor(sandbox: Sandbox, report: Report, history: History) {
    super(sandbox, report, history);
    const { organization, route53 } = sandbox.aws;
    const watched = organization.createUnit({ name: 'workloads' });
    const claiming = organization.createUnit({ name: 'production', parent: watched });
    const nested = organization.createUnit({ name: 'eu', parent: claiming });
    this.units = [claiming, nested, nested, watched, organization.createUnit({ name: 'outside' })];
    route53.createZone('example.com', { id: ZONE });
    this.oracle = new RightsOracle(sandbox, this.faults, report, { watched, claiming });
    for (const account of ACCOUNTS.slice(0, 2)) this.join(account, nested);
    this.byEntries = history.seed % 3 === 0;
    const within = this.byEntries && { accounts: [claiming] };
    const entry = (kind: string, named: string, dns: string): LinkEntry => ({
      each: { kind, where: { named }, ...within },
      dns,
    });
    sandbox.deploy({
      config: {
        organization: { id: organization.id, units: [watched] },
        kinds: ['rds-instance', 'ec2-instance'],
        zones: [{ domain: 'example.com', claimants: [this.byEntries ? watched : claiming] }],
        links: {
          own: entry('rds-instance', 'own', '@name@.example.com'),
          shared: entry('rds-instance', 'shared', SHARED),
          pool: entry('ec2-instance', 'pool', `${POOL} pool=true`),
        },
      },
    });
  }

  protected async judgeAtRest(): Promise<void> {
    this.oracle.rest(await this.sandbox.status());
  }

  protected override async judgeConverged(): Promise<void> {
    const called = new Set<string>();
    this.sandbox.wire.inject(({ account }) => void called.add(account));
    await super.judgeConverged();
    this.oracle.judgeSwept(called);
  }

  protected async perform({ action, subject, wish }: Step): Promise<string | false> {
    const { sandbox, oracle, members, closed } = this;
    const { organization, resources } = sandbox.aws;
    const account = choose(ACCOUNTS, subject)!;
    const unit = choose(this.units, wish.link)!;
    const isOpen = !closed.has(account);
    const live = oracle.sources.filter((one) => !one.deleted && !closed.has(one.account));
    const source = choose(live, subject);
    const changed = (story: string): string => {
      oracle.noticeRights(account);
      return `${account} ${story}`;
    };

    switch (action) {
      case 'join':
        return !members.has(account) && this.join(account, unit);
      case 'move':
        if (!members.has(account) || !isOpen) return false;
        organization.moveAccount(account, unit);
        return changed(`moves to ${unit}`);
      case 'leave':
        if (!isOpen || !members.delete(account)) return false;
        organization.removeAccount(account);
        return changed('leaves');
      case 'close':
        if (!members.has(account) || !isOpen) return false;
        closed.add(account);
        organization.closeAccount(account);
        return changed('is closed');
      case 'delete':
        if (!source) return false;
        resources.delete(this.handles.get(source)!, { delayMs: 0 });
        source.deleted = true;
        return `delete ${source.value}`;
      case 'untag':
        if (!source || source.untagged) return false;
        resources.untag(this.handles.get(source)!, ['latebind:dns', 'named']);
        source.untagged = true;
        return `untag ${source.value}`;
      case 'remove':
      case 'release':
        return this.request(action, choose(oracle.sources, subject));
      default:
        return isOpen && this.create(account, wish.source);
    }
  }

  private join(id: string, unit: string): string {
    this.members.add(id);
    this.sandbox.aws.organization.addAccount({ id, unit });
    this.oracle.noticeRights(id);
    return `${id} joins ${unit}`;
  }

  /** A pool member, or a database with a contested name, its own, or one from the `each` entry. */
  private create(account: string, sort: number): string {
    const { rds, ec2 } = this.sandbox.aws;
    const id = `db${this.handles.size}`;
    const name = choose([POOL, SHARED, ...Array(2).fill(`${id}.example.com`)], sort)!;
    const declaration = { 'latebind:dns': name === POOL ? `${POOL} pool=true` : name };
    const named = choose(['pool', 'shared', 'own', 'own'], sort)!;
    const tags = this.byEntries || sort % 4 === 3 ? { named } : declaration;
    const options = { account, tags, delayMs: 0 };
    const instance =
      name === POOL
        ? ec2.instances.current(ec2.instances.create({ ...options, public: true }))
        : undefined;
    const handle = instance ?? rds.instances.create({ ...options, name: id });
    const source = { account, name, value: instance?.publicIp ?? handle.endpoint };
    this.handles.set(source, handle);
    this.oracle.sources.push(source);
    return `create ${source.value} in ${account} ${JSON.stringify(tags)}`;
  }

  private async request(action: 'remove' | 'release', source?: Source): Promise<string | false> {
    if (!source) return false;
    const { table, queues } = this.sandbox.stack;
    const deps = { ledger: new Ledger(table, systemClock), queues, clock: systemClock };
    const link = {
      id: `dns:${ZONE}:${source.name}`,
      scope: `route53:${SANDBOX_HOME.account}:${ZONE}`,
    };
    // The command asks only about links that it has found.
    const [record] = await deps.ledger.scope(link.scope).records([link.id]);
    if (!record?.owned) return false;
    this.oracle.operatorAsks(action, source.name);
    await requestOnLink(deps, link, action);
    return `${action} ${source.name}`;
  }
}
