import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { ConnectionReset, lowerCaseNames, type WireRequest, type WireResponse } from './wire';

const IDLE_TIMEOUT_MS = 120_000;
const HOP_BY_HOP = ['host', 'connection', 'keep-alive', 'transfer-encoding', 'content-length', 'expect'];

const endToEnd = (headers: Readonly<Record<string, unknown>>): Record<string, string> =>
  lowerCaseNames(Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.includes(name))));

/** Sends a request on to a server that the user has named in place of a stand-in. */
export function forward(
  url: string,
  { method, headers, body }: WireRequest,
  signal: AbortSignal,
): Promise<WireResponse> {
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new ConnectionReset());
    const options = { method, headers: endToEnd(headers), agent: false, timeout: IDLE_TIMEOUT_MS, signal };
    const outgoing = (url.startsWith('https:') ? httpsRequest : httpRequest)(url, options, (response) => {
      const head = { status: response.statusCode ?? 502, headers: endToEnd(response.headers) };
      buffer(response).then((body) => resolve({ ...head, body }), fail);
    });
    outgoing
      .on('timeout', () => outgoing.destroy())
      .on('error', fail)
      .end(body);
  });
}
