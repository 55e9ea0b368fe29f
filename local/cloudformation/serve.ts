import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { CloudFormationStandIn } from './stand-in';

export interface StandInServer {
  readonly url: string;
  close(): Promise<void>;
}

/** Serves the stand-in alone, on a free loopback port. */
export async function serve(standIn: CloudFormationStandIn): Promise<StandInServer> {
  const server = createServer(async (request, response) => {
    try {
      const { method, url, headers } = request;
      const answer = standIn.handle({ method, url, headers, body: await buffer(request) });
      response.writeHead(answer.status, answer.headers).end(answer.body);
    } catch (error) {
      response.writeHead(501).end(`The stand-in failed: ${error instanceof Error ? error.stack : error}`);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: async () => {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
