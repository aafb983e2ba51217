import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { SQS } from '@aws-sdk/client-sqs';
import { afterAll, beforeAll } from '@jest/globals';
import { dynamoTable } from '../../src/aws/dynamo-table.js';
import { pacedTable } from '../../src/aws/paced-table.js';
import { sqsQueue } from '../../src/aws/sqs-queue.js';
import { systemClock } from '../../src/engine/contracts/ports.js';
import { describeQueueContract } from '../support/queue-contract.js';
import { describeTableContract } from '../support/table-contract.js';
import { startMoto, type Moto } from './moto.js';

let moto: Moto;
beforeAll(async () => {
  moto = await startMoto();
});
afterAll(() => moto.stop());

async function createTable() {
  const dynamo = moto.client(DynamoDB);
  // DynamoDB isolates transactions. moto's threads see each other's, and a failed one restores the
  // whole table, so it gets one request at a time.
  let last: Promise<unknown> = Promise.resolve();
  dynamo.middlewareStack.add((next) => (request) => {
    const reply = last.then(() => next(request));
    last = reply.catch(() => undefined);
    return reply;
  });
  const TableName = randomUUID();
  await dynamo.createTable({
    TableName,
    BillingMode: 'PAY_PER_REQUEST',
    AttributeDefinitions: [
      { AttributeName: 'pk', AttributeType: 'S' },
      { AttributeName: 'sk', AttributeType: 'S' },
    ],
    KeySchema: [
      { AttributeName: 'pk', KeyType: 'HASH' },
      { AttributeName: 'sk', KeyType: 'RANGE' },
    ],
  });
  return dynamoTable(dynamo, TableName);
}

describeTableContract('DynamoDB', createTable);
describeTableContract('DynamoDB, batched and paced,', async () =>
  pacedTable(await createTable(), 'apply', systemClock),
);

describeQueueContract('SQS', async ({ fifo }) => {
  const sqs = moto.client(SQS);
  const { QueueUrl } = await sqs.createQueue({
    QueueName: randomUUID() + (fifo ? '.fifo' : ''),
    Attributes: { VisibilityTimeout: '600', ...(fifo && { FifoQueue: 'true' }) },
  });
  return {
    queue: sqsQueue(sqs, QueueUrl!),
    async receive() {
      const { Messages = [] } = await sqs.receiveMessage({ QueueUrl, MaxNumberOfMessages: 10 });
      return Messages.map(({ Body, ReceiptHandle }) => ({
        body: Body!,
        delete: async () => void (await sqs.deleteMessage({ QueueUrl, ReceiptHandle })),
      }));
    },
    wait: (seconds) => sleep(seconds * 1000),
  };
});
