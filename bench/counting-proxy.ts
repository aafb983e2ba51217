import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';

const SIGNED_SERVICE = /Credential=[^/]*\/[^/]*\/[^/]*\/([^/]+)\//;

export interface CountingProxy {
  readonly endpoint: string;
  /** The requests since the last call, by the service that each was signed for. */
  takeCounts(): Map<string, number>;
  stop(): void;
}

/** Passes requests on to an emulator on loopback, and counts them. */
export async function startCountingProxy(target: string): Promise<CountingProxy> {
  const { port } = new URL(target);
  let counts = new Map<string, number>();
  const server = createServer((incoming, outgoing) => {
    const { url: path, method, headers } = incoming;
    const service = SIGNED_SERVICE.exec(headers.authorization ?? '')?.[1] ?? 'unsigned';
    counts.set(service, (counts.get(service) ?? 0) + 1);
    const forwarded = request({ host: '127.0.0.1', port, path, method, headers }, (reply) => {
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers));
    });
    incoming.pipe(forwarded.on('error', (error) => outgoing.destroy(error)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    endpoint: `http://localhost:${(server.address() as AddressInfo).port}`,
    takeCounts() {
      const taken = counts;
      counts = new Map();
      return taken;
    },
    stop: () => server.close().closeAllConnections(),
  };
}
