import type { StatusRow } from '../../../src/model/status.js';
import type { Sandbox } from '../../../src/sandbox/sandbox.js';
import type { Call } from '../../../src/sandbox/wire.js';
import type { Faults } from '../faults.js';
import { begunAt } from '../performance.js';
import type { Report } from '../report.js';

export const ZONE = 'ZPUBLIC';

/** After a call has failed, the circuit breaker fails the next ones without sending them. */
const BREAKER_MS = 20_000;

/** A resource whose value belongs at a name. */
export interface Source {
  readonly account: string;
  readonly name: string;
  readonly value: string;
  deleted?: boolean;
  untagged?: boolean;
}

interface Rights {
  readonly at: number;
  readonly watched: boolean;
  readonly claiming: boolean;
}

/** Judges records by what the organization's fake says of their accounts. */
export class RightsOracle {
  readonly sources: Source[] = [];

  private readonly rights = new Map<string, Rights[]>();
  private readonly written = new Set<Source>();
  private readonly removals = new Map<string, number>();
  private readonly released = new Set<string>();
  private restedAt = 0;
  private unansweredAt = -Infinity;

  constructor(
    private readonly sandbox: Sandbox,
    faults: Faults,
    private readonly report: Report,
    private readonly units: { readonly watched: string; readonly claiming: string },
  ) {
    faults.onCall(({ service, fault, at }) => {
      if (service === 'organizations' && fault) this.unansweredAt = at;
    });
    sandbox.wire.afterWrite((call) => call.service === 'route53' && this.judgeWrite(call));
  }

  noticeRights(account: string): void {
    const units = this.sandbox.aws.organization.unitsOf(account);
    const now = {
      at: Date.now(),
      watched: units.includes(this.units.watched),
      claiming: units.includes(this.units.claiming),
    };
    this.rights.set(account, [...this.rightsSince(account, -Infinity), now]);
  }

  operatorAsks(action: 'remove' | 'release', name: string): void {
    if (action === 'remove') this.removals.set(name, Date.now());
    else this.released.add(name);
  }

  /** Call it after a sweep without faults. */
  rest(rows: readonly StatusRow[]): void {
    const { report, sources } = this;
    for (const source of sources.filter(({ name }) => !this.released.has(name))) {
      const { account, name, value, deleted, untagged } = source;
      const { watched, claiming } = this.rightsSince(account, Infinity).at(-1)!;
      const isThere = this.written.has(source);
      if (deleted && watched)
        report.check('nothing-dangles', !isThere, `${name} is still ${value}`);
      if (claiming && untagged) report.check('link-right', !isThere, `${name} is still ${value}`);
      const isAlone = !sources.some((other) => other !== source && other.name === name);
      if (claiming && isAlone && !deleted && !untagged) {
        report.check('link-right', isThere, `${name} is not ${value}`);
      }
      if (isThere && !claiming) {
        const own = rows.filter(({ id, owned }) => id?.endsWith(`:${name}`) && owned);
        const denied = own.length > 0 && own.every(({ state }) => state === 'Denied');
        report.check('departure-reported', denied, `${name} of ${account} is not Denied`);
      }
    }
    this.restedAt = Date.now();
    this.removals.clear();
  }

  /** `called` are the accounts that a converged sweep has called. */
  judgeSwept(called: ReadonlySet<string>): void {
    const { report } = this;
    for (const account of this.rights.keys()) {
      const { watched } = this.rightsSince(account, Infinity).at(-1)!;
      const fault = `${account} is ${watched ? 'not swept' : 'still called'}`;
      report.check('members-swept', called.has(account) === watched, fault);
    }
  }

  private judgeWrite(call: Call): void {
    const { sandbox, report, written } = this;
    const since = begunAt(sandbox, call);
    // While Organizations does not answer, latebind goes by the accounts in its ledger.
    const knownAt = this.unansweredAt >= since - BREAKER_MS ? this.restedAt : since;
    for (const source of this.sources) {
      const { account, name, value, deleted, untagged } = source;
      const isThere = sandbox.aws.route53.lookup(ZONE, name).includes(value);
      if (isThere === written.has(source)) continue;
      report.tell(`  latebind makes ${name} ${isThere ? 'hold' : 'lose'} ${value}`);
      report.count('write: dns in an organization');
      if (isThere) {
        written.add(source);
        const allowed = this.rightsSince(account, knownAt).some(({ claiming }) => claiming);
        report.check('within-rights', allowed, `${account} got ${name} without the right`);
      } else {
        written.delete(source);
        const revoked =
          this.removals.has(name) &&
          this.rightsSince(account, this.restedAt).some(({ claiming }) => !claiming);
        const fault = `${name} lost ${value}, which is still declared`;
        report.check('departure-deletes-nothing', !!deleted || !!untagged || revoked, fault);
      }
    }
  }

  /** Every set of rights that an account has had since that time. */
  private rightsSince(account: string, time: number): Rights[] {
    const all = this.rights.get(account) ?? [{ at: 0, watched: false, claiming: false }];
    return all.slice(
      Math.max(
        0,
        all.findLastIndex(({ at }) => at < time),
      ),
    );
  }
}
