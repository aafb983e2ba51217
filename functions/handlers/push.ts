import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { REQUEST_TIMEOUTS } from '../../src/aws/clients.js';
import { putEvents } from '../../src/aws/event-bus.js';
import { gcpKinds } from '../../src/gcp/kinds/index.js';
import { createPushHandler, type PushRequest, type PushResponse } from '../../src/gcp/push.js';
import { gcpWriters } from '../../src/gcp/writers/index.js';
import { readSettings } from '../environment.js';
import { createLog } from '../telemetry.js';

export const handler = pushHandler();

function pushHandler(): (request: PushRequest) => Promise<PushResponse> {
  const client = new EventBridgeClient({ requestHandler: REQUEST_TIMEOUTS });
  return createPushHandler({
    settings: readSettings(),
    kinds: gcpKinds,
    writers: gcpWriters,
    log: createLog('push').log,
    putEvent: ({ source, detailType, detail }) =>
      putEvents(client, [
        { Source: source, DetailType: detailType, Detail: JSON.stringify(detail) },
      ]),
  });
}
