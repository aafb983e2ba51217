import { keyPart, type Partition } from './partition.js';

/** A set of keys. Each change carries its writer's version, so a late one undoes no newer one. */
export class KeySet {
  constructor(private readonly partition: Partition<string>) {}

  async list(): Promise<string[]> {
    return (await this.partition.list()).map(({ value }) => value);
  }

  async add(member: string, version: number): Promise<void> {
    await this.partition.put(keyPart(member), member, { version, condition: { below: version } });
  }

  async remove(member: string, version: number): Promise<void> {
    await this.partition.delete(keyPart(member), { below: version + 1 });
  }
}
