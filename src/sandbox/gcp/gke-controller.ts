import type { World } from '../world.js';
import type { ForwardingRules } from './compute.js';
import type { IpPool } from './ip-pool.js';

export interface NewLoadBalancer {
  readonly project: string;
  /** `namespace/name`. */
  readonly name: string;
  /** A Service's default is `us-east1`; an Ingress is global without one. */
  readonly region?: string;
  /** Makes it internal to this network. */
  readonly network?: string;
  /** Default: the next free one. */
  readonly ip?: string;
  /** Default: `main`. Only a hash of it shows in the rules' names. */
  readonly cluster?: string;
}

/** The forwarding rules that GKE keeps for one Service or Ingress. */
export interface LoadBalancer {
  readonly ip: string;
  /** Their relative names. */
  readonly rules: readonly string[];
  /** Deletes the rules and makes them again after a while, as GKE does for most changes. */
  recreate(options?: { ip?: string; gapMs?: number }): void;
  /** The same, with the next free address. */
  changeIp(): void;
  delete(): void;
}

/** Acts as the load balancer controllers of GKE clusters do. */
export class GkeController {
  private readonly clusterHashes = new Map<string, string>();

  constructor(
    private readonly world: World,
    private readonly forwardingRules: ForwardingRules,
    private readonly ips: IpPool,
  ) {}

  createService(options: NewLoadBalancer): LoadBalancer {
    const [key, ruleName] = options.network
      ? ['networking.gke.io/service-name', this.ruleName('tcp', options)]
      : ['kubernetes.io/service-name', `a${this.world.random.text(31)}`];
    return this.keep({ region: 'us-east1', ...options }, key, [ruleName]);
  }

  /** With one rule for HTTP and one for HTTPS. */
  createIngress(options: NewLoadBalancer): LoadBalancer {
    const ruleNames = ['fr', 'fs'].map((protocol) => this.ruleName(protocol, options));
    return this.keep(options, 'kubernetes.io/ingress-name', ruleNames);
  }

  private ruleName(protocol: string, { name, cluster = 'main' }: NewLoadBalancer): string {
    const hash = this.clusterHashes.get(cluster) ?? this.world.random.text(8);
    this.clusterHashes.set(cluster, hash);
    return `k8s2-${protocol}-${hash}-${name.replace(/[/.]/g, '-')}-${this.world.random.text(8)}`;
  }

  private keep(options: NewLoadBalancer, key: string, ruleNames: string[]): LoadBalancer {
    const { forwardingRules, ips, world } = this;
    const description = JSON.stringify({ [key]: options.name });
    const nextIp = (): string => (options.network ? ips.internal() : ips.external());
    const create = (ip: string): string[] =>
      ruleNames.map((name) => forwardingRules.create({ ...options, name, description, ip }));
    const firstIp = options.ip ?? nextIp();
    let generation = 0;

    const balancer: { -readonly [Key in keyof LoadBalancer]: LoadBalancer[Key] } = {
      ip: firstIp,
      rules: create(firstIp),
      recreate({ ip = balancer.ip, gapMs = 20_000 } = {}): void {
        balancer.delete();
        balancer.ip = ip;
        const mine = generation;
        world.after(gapMs, () => {
          if (mine === generation) balancer.rules = create(ip);
        });
      },
      changeIp: (): void => balancer.recreate({ ip: nextIp() }),
      delete(): void {
        generation += 1;
        for (const rule of balancer.rules) forwardingRules.delete(rule);
        balancer.rules = [];
      },
    };
    return balancer;
  }
}
