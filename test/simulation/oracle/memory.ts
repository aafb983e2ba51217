import { SANDBOX_HOME } from '../../../src/sandbox/sandbox.js';
import type { Content, Link } from '../links.js';
import type { Claim } from './claim.js';

/** What the oracle remembers of one link: who wrote what there, and when. */
export class Memory {
  content: Content | undefined;
  /** Whether latebind owns it. Where either answer is legitimate, its status settles that at rest. */
  owned: 'no' | 'maybe' | 'yes' = 'no';
  /** The values that latebind has written or adopted while it owned the link. */
  readonly ownValues = new Set<string>();
  /** The values that it has had since the last rest, whoever wrote them. */
  seen = new Set<string>();
  ownType: string | undefined;
  adopted = false;
  /** An operator has asked for its adoption since the last rest. */
  adoptionAsked = false;
  /** When another tool last changed it, and whether latebind has written since. */
  editedAt = -Infinity;
  drifted = false;
  /** The value that the other tool left. */
  lastEdit: string | undefined;
  /** Since when a delegation has hidden it from resolvers. */
  hiddenSince: number | undefined;
  /** Since when a pause or the allow-lists may have kept latebind from reading it. */
  unreadSince = Infinity;
  /** When latebind sent the newest of its writes that have taken effect. */
  lastSentAt = -Infinity;
  /** latebind has had no chance since then to see, at a rest, that this write took effect. */
  mayBeUnconfirmed = false;
  repairs: number[] = [];
  edits: number[] = [];
  /** The last rest at which latebind was free to write it. */
  restedAt = 0;
  /** Its zone has been made anew since. */
  remade = false;
  /** Its value is not its holder's, and latebind has not written since the last rest. */
  isLeftOver = false;
  /** Its value is that of claims which have ended, and which may have retained it. */
  isRetained = false;
  /** It has been paused, observed, or retained while denied, which also stops a write halfway. */
  everLeftAlone = false;

  constructor(
    readonly link: Link,
    readonly claims: Claim[],
  ) {
    this.content = link.read();
  }

  /** Its value, as a claim can have it. A CNAME to a load balancer is not the alias that one asks for. */
  get claimableValue(): string | undefined {
    const { type, value } = this.content ?? {};
    return type === 'CNAME' && value?.includes('.elb.') ? undefined : value;
  }

  get mayBePaused(): boolean {
    return this.claims.some(({ cautions }) => [...cautions].some((f) => f.option === 'mode=pause'));
  }

  get mayBeAdopted(): boolean {
    const asks = ({ forms }: Claim): boolean => [...forms].some((f) => f.option === 'adopt=true');
    return this.adoptionAsked || this.claims.some(asks);
  }

  /** The claims that have had this value, or in a pool, one of its addresses. */
  claimsOf(value: string | undefined): Claim[] {
    const parts = value?.split(' ') ?? [];
    return this.claims.filter(({ values }) => parts.some((part) => values.has(part)));
  }

  disown(): void {
    this.owned = 'no';
    this.adopted = false;
    this.ownValues.clear();
    this.repairs = [];
  }
}

/** A claim that may take a link from another, by the priorities that the two have had. */
export function mayOutrank({ claims }: Memory, claim: Claim, other: Claim): boolean {
  const isApart = ({ account }: Claim): boolean =>
    !!claim.account && !!account && claim.account !== account;
  // A link that several accounts share may be led from the claim's own account.
  const accountOf = ({ account }: Claim): string => account ?? SANDBOX_HOME.account;
  const mayLead = (one: Claim): boolean =>
    one !== claim &&
    accountOf(one) !== accountOf(other) &&
    [...one.values].some((value) => other.values.has(value));
  return [other, ...claims.filter(mayLead)].some(
    (one) => !isApart(one) && Math.max(...claim.priorities) > Math.min(...one.priorities),
  );
}

/** The claim that alone must succeed the holder, if the holder's resource has gone. */
export function replacementOf({ claims }: Memory): { holder: Claim; successor: Claim } | undefined {
  const holder = claims.find(({ held }) => held);
  const successor = claims.find(({ held }) => !held);
  if (claims.length !== 2 || !holder || !successor) return undefined;
  const plain = claims.every(
    ({ isOwnTag, forms }) =>
      isOwnTag && [...forms].every(({ option }) => !option || option === 'ttl=30'),
  );
  const { stage } = holder.source.thing.look();
  const replaces =
    plain &&
    (stage === 'absent' || stage === 'deleting') &&
    holder.source.thing.kind === successor.source.thing.kind &&
    holder.account === successor.account &&
    successor.lapsedAt === undefined &&
    !(successor.standsBy && successor.mayBePassedOver) &&
    successor.now?.value !== undefined &&
    successor.source.createdAt > holder.source.createdAt + 1000 &&
    successor.couldReplace(holder, Date.now());
  return replaces ? { holder, successor } : undefined;
}
