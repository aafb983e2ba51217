import type { Clock } from '../engine/contracts/ports.js';
import type { Settings } from '../model/config.js';
import type { Place } from '../model/resource.js';

/** How kinds and writers reach AWS. Each Lambda process creates one and keeps it. */
export interface AwsAccess {
  readonly settings: Settings;
  readonly clock: Clock;
  /**
   * Returns a cached, rate-limited SDK client with credentials for the place's account. For the
   * region `GLOBAL`, it uses the region that serves the partition's global services.
   */
  client<Client>(
    type: new (config: object) => Client,
    place: Place,
    options?: ClientOptions,
  ): Client;
  /** A host's IPv4 addresses, from DNS. */
  resolve(host: string): Promise<string[]>;
}

export interface ClientOptions {
  readonly maxAttempts?: number;
}
