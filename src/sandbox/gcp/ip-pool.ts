/** Hands out addresses that no other resource of the sandbox's Google side has had. */
export class IpPool {
  private count = 0;

  /** From 198.18.0.0/15, which is reserved for tests. */
  external(): string {
    return `198.18.${this.next()}`;
  }

  internal(): string {
    return `10.128.${this.next()}`;
  }

  private next(): string {
    this.count += 1;
    return `${this.count >> 8}.${this.count & 255}`;
  }
}
