import type { Place, ResourceRef, Tags } from '../../model/resource.js';

/** What an event shows if it brings no declaration. It can spare a read, and decides nothing else. */
export interface EventFacts {
  /** `created` shows all of a new resource's tags. `arrived` may be of a new one, and shows none. */
  readonly change: 'created' | 'arrived' | 'changed';
  /** The keys and values of the tags that it shows. */
  readonly tagTexts: readonly string[];
}

/** A call that an audit event reports. It is the sender's text, and serves only the history. */
export interface AuditedCall {
  readonly actor: string;
  readonly name: string;
  /** Epoch milliseconds. CloudTrail gives whole seconds. */
  readonly at: number;
  /** The tags that it set, or with null removed. */
  readonly tags?: Readonly<Record<string, string | null>>;
  /** For a change of DNS records: the fingerprints of the values in it. */
  readonly values?: readonly string[];
}

/** Names something to read, after an event or for latebind itself. A hint alone causes no write. */
export type Hint =
  | {
      readonly type: 'resource';
      readonly ref: ResourceRef;
      /** The tags in a create call: shown as `Waiting` until the real ones can be read. */
      readonly announced?: Tags;
      /** When the event happened, if it may have changed tags. In epoch milliseconds. */
      readonly eventAt?: number;
      /** The event is of the resource's own deletion. */
      readonly deleted?: boolean;
      readonly facts?: EventFacts;
      readonly call?: AuditedCall;
    }
  /** Something of this kind changed, and the event does not say which. */
  | {
      readonly type: 'survey';
      readonly kind: string;
      readonly place: Place;
      readonly facts?: EventFacts;
    }
  /** Someone else wrote to these links, or without `ids`, to anything in the scope. */
  | {
      readonly type: 'touched';
      readonly scope: string;
      readonly ids?: readonly string[];
      readonly actor?: string;
      readonly call?: AuditedCall;
    }
  | {
      readonly type: 'sweep';
      /** Lets `latebind sync` recognise the sweep that it asked for. */
      readonly request?: string;
      /** From when a ledger of an earlier format may be migrated. A finished deployment gives 0. */
      readonly migrateAt?: number;
      /** List every kind in every place, whatever the tag index says. */
      readonly full?: boolean;
    }
  /** An account may have joined, moved or left. With `recheck`, this is the second read. */
  | { readonly type: 'member'; readonly account: string; readonly recheck?: boolean }
  /** A delayed second read. It is dropped if a later one has been scheduled since. */
  | {
      readonly type: 'recheck';
      readonly ref: ResourceRef;
      readonly due: number;
      /** Nothing is awaited: it only polls addresses, and another will follow it. */
      readonly routine?: boolean;
    }
  /** Something that these declarers watch has changed. */
  | { readonly type: 'evaluate'; readonly declarers: readonly string[] };

export type HintOf<Type extends Hint['type']> = Extract<Hint, { type: Type }>;

/** The body of a message that latebind sends itself. Any other body is an EventBridge event. */
export function hintBody(hint: Hint): string {
  return JSON.stringify({ latebind: hint });
}
