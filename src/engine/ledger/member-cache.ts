import type { Settings } from '../../model/config.js';
import type { Member } from '../../model/member.js';
import type { Ledger } from './ledger.js';

/** One process's copy of the organization's accounts. */
export class MemberCache {
  /** The given settings, with `members` as they were last loaded. */
  readonly settings: Settings;
  /** When this process last listed the organization in order to confirm rights. */
  listedAt = -Infinity;
  private readonly members = new Map<string, Member>();
  private revision = 0;

  constructor(
    private readonly ledger: Ledger,
    settings: Settings,
  ) {
    this.settings = settings.organization ? { ...settings, members: this.members } : settings;
  }

  /** Costs one read, unless an account has changed since the last call. */
  async load(): Promise<Settings> {
    const revision = this.settings.organization && (await this.ledger.control('membersRevision'));
    if (revision === undefined || revision === this.revision) return this.settings;
    const stored = await this.ledger.members.byId();
    this.members.clear();
    for (const [id, { value }] of stored) this.members.set(id, value);
    this.revision = revision;
    return this.settings;
  }
}
