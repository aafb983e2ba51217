/** Seeded randomness (mulberry32): one seed always gives one history. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = seed | 0;
  }

  /** From 0 up to, but without, 1. */
  next(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  /** A whole number; both ends are possible. */
  between(min: number, max: number): number {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  /** Hexadecimal, unless another alphabet is given. */
  text(length: number, alphabet = '0123456789abcdef'): string {
    let text = '';
    while (text.length < length) text += alphabet.charAt(this.next() * alphabet.length);
    return text;
  }

  uuid(): string {
    return [8, 4, 4, 4, 12].map((length) => this.text(length)).join('-');
  }
}
