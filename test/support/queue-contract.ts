import { describe, expect, it } from '@jest/globals';
import type { Queue } from '../../src/engine/contracts/ports.js';

/** An empty queue with no delay of its own and a long visibility time, seen from both ends. */
export interface QueueBed {
  readonly queue: Queue;
  /** One receive call for up to 10 messages. They stay in flight until they are deleted. */
  receive(): Promise<{ body: string; delete(): Promise<void> }[]>;
  wait(seconds: number): Promise<void>;
}

async function drain(bed: QueueBed) {
  const bodies: string[] = [];
  for (let batch = await bed.receive(); batch.length > 0; batch = await bed.receive()) {
    for (const message of batch) {
      bodies.push(message.body);
      await message.delete();
    }
  }
  return bodies;
}

/** What the engine relies on in any queue. */
export function describeQueueContract(
  name: string,
  create: (options: { fifo: boolean }) => QueueBed | Promise<QueueBed>,
) {
  describe(`${name} keeps the queue contract`, () => {
    const numbered = Array.from({ length: 25 }, (_, n) => `{"n":${n},"text":"bücher"}`);

    it('delivers any number of messages', async () => {
      const bed = await create({ fifo: false });
      await bed.queue.send([]);
      await bed.queue.send(numbered.map((body) => ({ body })));
      expect((await drain(bed)).sort()).toEqual(numbered.toSorted());
    });

    it('delivers messages that together exceed the size of one request', async () => {
      const bed = await create({ fifo: false });
      const bodies = [...'abcdef'].map((letter) => letter.repeat(200_000));
      await bed.queue.send(bodies.map((body) => ({ body })));
      expect((await drain(bed)).map((body) => body[0]).sort()).toEqual([...'abcdef']);
    });

    it('hides a delayed message until it is due', async () => {
      const bed = await create({ fifo: false });
      await bed.queue.send([{ body: 'later', delaySeconds: 3 }, { body: 'now' }]);
      expect(await drain(bed)).toEqual(['now']);
      await bed.wait(4);
      expect(await drain(bed)).toEqual(['later']);
    });

    it.each([
      ['a delay over 900 s', { body: 'x', delaySeconds: 901 }],
      ['a body over 1 MiB', { body: 'x'.repeat(1024 * 1024 + 1) }],
    ])('throws on %s', async (_, message) => {
      const bed = await create({ fifo: false });
      await expect(bed.queue.send([message])).rejects.toThrow();
    });

    it('keeps the order of a group, whatever text names it', async () => {
      const bed = await create({ fifo: true });
      const group = `logs:/aws/bücher shop/${'x'.repeat(200)}`;
      await bed.queue.send(numbered.map((body) => ({ body, group })));
      expect(await drain(bed)).toEqual(numbered);
    });

    it('never takes a repeated body for a duplicate', async () => {
      const bed = await create({ fifo: true });
      const message = { body: 'same', group: 'zone' };
      await bed.queue.send([message, message]);
      await bed.queue.send([message]);
      expect(await drain(bed)).toEqual(['same', 'same', 'same']);
    });

    it('blocks a group while one of its messages is in flight, and no other', async () => {
      const bed = await create({ fifo: true });
      await bed.queue.send([{ body: 'a1', group: 'a' }]);
      const [first] = await bed.receive();
      await bed.queue.send([
        { body: 'a2', group: 'a' },
        { body: 'b1', group: 'b' },
      ]);

      expect(await drain(bed)).toEqual(['b1']);
      await first!.delete();
      expect(await drain(bed)).toEqual(['a2']);
    });
  });
}
