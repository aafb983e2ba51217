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
    source.options = action === 'delete' || action === 'untag' ? undefined : options;
    return `${source.options === undefined ? action : `tag ${options}:`} ${handle.endpoint}`;
  }

  protected judgeAtRest(): void {
    const { report, sources, answers } = this;
    for (const { handle } of sources.filter((one) => one.options === undefined)) {
      report.check(
        'nothing-dangles',
        !answers.includes(handle.endpoint),
        `${NAME} is still ${handle.endpoint}`,
      );
    }
    const [only, ...others] = sources;
    if (only?.options === undefined || others.length > 0) return;
    const wanted = /(?:set|failover|geo)=(\S+)/.exec(only.options)?.[1];
    const [set] = this.sets;
    const isRight = set?.SetIdentifier === wanted && answers.join() === only.handle.endpoint;
    report.check('link-right', isRight, `${NAME} is not routed as "${only.options}"`);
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
