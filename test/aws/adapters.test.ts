import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { describe, expect, it } from '@jest/globals';
import { dynamoTable } from '../../src/aws/dynamo-table.js';
import { putEvents } from '../../src/aws/event-bus.js';
import { createSqsClient, sqsQueue } from '../../src/aws/sqs-queue.js';

// The contracts run on moto, in test/e2e. These are the replies that it never gives.

/** A client's config whose requests are answered in process, by a function of their JSON. */
function answering(answer: (input: never) => object) {
  const handle = async ({ body }: { body: Uint8Array }) => {
    const output = answer(JSON.parse(new TextDecoder().decode(body)) as never);
    return {
      response: { statusCode: 200, headers: {}, body: Buffer.from(JSON.stringify(output)) },
    };
  };
  return {
    region: 'us-east-1',
    endpoint: 'http://localhost',
    credentials: { accessKeyId: 'test', secretAccessKey: 'test' },
    requestHandler: { handle },
  };
}

describe('the queue', () => {
  const url = 'https://queue.invalid/111111111111/hints';

  it('throws when SQS refuses a part of a batch', async () => {
    const Failed = [{ Id: '1', Code: 'InternalError', Message: 'Try again.', SenderFault: false }];
    const queue = sqsQueue(createSqsClient(answering(() => ({ Successful: [], Failed }))), url);
    await expect(queue.send([{ body: 'a' }, { body: 'b' }])).rejects.toThrow(
      'refused 1 of 2 messages: InternalError: Try again.',
    );
  });
});

describe('the bus', () => {
  it('sends ten events a call', async () => {
    const sizes: number[] = [];
    const client = new EventBridgeClient(
      answering(({ Entries }: { Entries: object[] }) => {
        sizes.push(Entries.length);
        return { Entries: Entries.map(() => ({ EventId: 'e' })) };
      }),
    );
    await putEvents(client, Array(23).fill({ Source: 'latebind' }));
    expect(sizes).toEqual([10, 10, 3]);
  });

  it('throws when EventBridge refuses an entry in a reply of 200', async () => {
    const Entries = [{ EventId: 'e' }, { ErrorCode: 'ThrottlingException', ErrorMessage: 'Slow.' }];
    const client = new EventBridgeClient(answering(() => ({ FailedEntryCount: 1, Entries })));
    await expect(putEvents(client, [{}, {}])).rejects.toThrow(
      'refused 1 of 2 events: ThrottlingException: Slow.',
    );
  });
});

describe('the table', () => {
  it('asks again, consistently, for the keys that DynamoDB left unprocessed', async () => {
    type Request = { RequestItems: { ledger: { Keys: object[]; ConsistentRead: boolean } } };
    const oneAtATime = answering(({ RequestItems: { ledger } }: Request) => {
      const [first, ...rest] = ledger.Keys;
      const data = { S: String(ledger.ConsistentRead) };
      return {
        Responses: { ledger: [{ ...first, version: { N: '1' }, data }] },
        UnprocessedKeys: rest.length > 0 ? { ledger: { Keys: rest } } : {},
      };
    });
    const keys = ['a', 'b', 'c'].map((sk) => ({ pk: 'p', sk }));
    expect(await dynamoTable(new DynamoDBClient(oneAtATime), 'ledger').getMany(keys)).toEqual(
      keys.map((key) => ({ ...key, version: 1, data: 'true' })),
    );
  });

  it("refuses another application's item", async () => {
    const foreign = answering(() => ({ Item: { pk: { S: 'p' }, sk: { S: 's' } } }));
    const table = dynamoTable(new DynamoDBClient(foreign), 'orders');
    await expect(table.get({ pk: 'p', sk: 's' })).rejects.toThrow('this table is a ledger');
  });
});
