import type { ResourceRecordSet } from '@aws-sdk/client-route-53';
import type { Simulated } from '../../src/sandbox/aws/fleet-model.js';
import type { Sandbox } from '../../src/sandbox/sandbox.js';
import { choose, type History, type Step } from './history.js';
import { ThemedPerformance } from './performance.js';
import type { Report } from './report.js';

const ZONE = 'ZPUBLIC';
const NAME = 'app.example.com';
const OPTIONS = [
  '',
  '',
  'weight=1 set=a',
  'weight=9 set=a ttl=5',
  'weight=2 set=b',
  'weight=3 set=c ttl=300',
  'failover=primary',
  'failover=secondary',
  'geo=default',
  'latency=true set=a',
];
const POLICIES = ['Weight', 'Failover', 'Region', 'GeoLocation'] as const;

interface Source {
  readonly handle: Simulated;
  /** Undefined once it is deleted or untagged, which is for good. */
  options: string | undefined;
  isDeleted?: boolean;
}

/** Databases and load balancers share one name, and keep changing how they are routed. */
export class RoutingPerformance extends ThemedPerformance {
  private readonly sources: Source[] = [];
  private answers: string[] = [];

  constructor(sandbox: Sandbox, report: Report, history: History) {
    super(sandbox, report, history);
    sandbox.aws.route53.createZone('example.com', { id: ZONE });
    sandbox.wire.afterWrite(({ service }) => service === 'route53' && this.judgeWrite());
    const zones = [{ domain: 'example.com', allow: ['routing' as const] }];
    sandbox.deploy({ config: { kinds: ['rds-instance', 'elbv2-load-balancer'], zones } });
  }

  protected perform({ action, subject, wish }: Step): string | false {
    const { rds, elbv2, resources } = this.sandbox.aws;
    const options = choose(OPTIONS, wish.link)!;
    const tags = { 'latebind:dns': `${NAME} ${options}` };
    const declaring = this.sources.filter((one) => one.options !== undefined);
    const source = choose(declaring, subject);
    if (action.startsWith('create') && declaring.length < 3) {
      const fleet = subject % 4 === 0 ? elbv2.loadBalancers : rds.instances;
      const handle = fleet.create({ tags, delayMs: 0 });
      this.sources.push({ handle, options });
      return `create ${handle.endpoint} ${options}`;
    }
    if (!source) return false;
    const { handle } = source;
    if (action === 'delete') resources.delete(handle, { delayMs: 0 });
    else if (action === 'untag') resources.untag(handle, Object.keys(tags));
    else resources.tag(handle, tags);
    source.isDeleted = action === 'delete';
    source.options = action === 'delete' || action === 'untag' ? undefined : options;
    return `${source.options === undefined ? action : `tag ${options}:`} ${handle.endpoint}`;
  }

  protected async judgeAtRest(): Promise<void> {
    const { report, sources, answers } = this;
    const rows = await this.sandbox.status();
    // A set keeps a value whose source still exists while its new holder cannot be written.
    const isBlocked = rows.some(({ reason, owned }) => reason === 'MixedPolicies' && owned);
    // So does a set whose holder was edited into a record that cannot be written.
    const isNeeded = ({ handle }: Source) => {
      const set = this.sets[answers.indexOf(handle.endpoint)]?.SetIdentifier;
      const id = `dns:${ZONE}:${NAME}${set ? `:${set}` : ''}`;
      return rows.some((row) => row.id === id && row.reason === 'StillNeeded');
    };
    const ended = sources.filter((one) => one.options === undefined);
    for (const { handle } of ended.filter(
      (one) => one.isDeleted || !(isBlocked || isNeeded(one)),
    )) {
      report.check(
        'nothing-dangles',
        !answers.includes(handle.endpoint),
        `${NAME} is still ${handle.endpoint}`,
      );
    }
    const refused = rows.find(({ state }) => state === 'Failed');
    report.check('one-policy', !refused, `Route 53 refuses a change: ${refused?.message}`);
    const declaring = sources.filter((one) => one.options !== undefined);
    const areCompatible = declaring.every((one) =>
      declaring.every((other) => one === other || canStandBeside(one, other)),
    );
    // A claim that was passed over keeps its old set, which can stand in the others' way too.
    const isPassedOver = rows.some(({ reason }) => reason === 'PassedOver') && sources.length > 1;
    for (const { handle, options } of declaring) {
      const own = rows.filter(({ declaredBy }) => declaredBy === handle.arn);
      const set = this.sets[answers.indexOf(handle.endpoint)];
      const isRight = set !== undefined && routingOf(set) === options!.replace(/ ttl=.*/, '');
      const fault = `${NAME} is not routed to ${handle.endpoint} as "${options}"`;
      if (own.some(({ reason }) => reason === 'InSync'))
        report.check('status-true', isRight, fault);
      if (areCompatible && !isPassedOver) report.check('link-right', isRight, fault);
    }
  }

  private get sets() {
    return this.sandbox.aws.route53.zone(ZONE).sets.at(`${NAME}.`);
  }

  private judgeWrite(): void {
    const { report, sets, answers: before } = this;
    this.answers = this.sandbox.aws.route53.lookup(ZONE, NAME);
    const described = sets.map(
      ({ SetIdentifier = 'simple' }, index) => `${SetIdentifier}=${this.answers[index]}`,
    );
    report.tell(`  latebind makes ${NAME} ${described.join(' ') || 'absent'}`);
    report.count('write: a routed name');
    const policies = new Set(sets.map((set) => POLICIES.find((one) => set[one] !== undefined)));
    report.check('one-policy', policies.size <= 1, `${NAME} mixes policies`);
    const isClaimed = this.sources.some(
      ({ handle, options }) => options !== undefined && before.includes(handle.endpoint),
    );
    if (isClaimed) report.check('never-blank', sets.length > 0, `${NAME} went blank`);
  }
}

/** The options that would make this set. */
function routingOf({ SetIdentifier, Weight, Failover, Region, GeoLocation }: ResourceRecordSet) {
  if (Weight !== undefined) return `weight=${Weight} set=${SetIdentifier}`;
  if (Failover) return `failover=${Failover.toLowerCase()}`;
  return Region ? `latency=true set=${SetIdentifier}` : GeoLocation ? 'geo=default' : '';
}

/** Whether Route 53 takes both: they have one policy and one record type, and are different sets. */
function canStandBeside(a: Source, b: Source): boolean {
  const policy = ({ options, handle }: Source) => `${options!.split('=')[0]} ${handle.ref.kind}`;
  const set = ({ options }: Source) => /(?:set|failover|geo)=(\S+)/.exec(options!)?.[1];
  return policy(a) === policy(b) && set(a) !== set(b);
}
