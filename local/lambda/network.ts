// A handler's only ways out: `node:https` as the AWS SDK uses it, and `fetch`. Neither opens a socket.
import { EventEmitter } from 'node:events';
import { Readable } from 'node:stream';
import { lowerCaseNames, type WireRequest, type WireResponse } from '../aws/wire';
import { realm } from '../sandbox/realm';
import type { SandboxTime } from '../sandbox/sandbox-time';

/** Rejects when the connection breaks. */
export type Send = (origin: string, request: WireRequest) => Promise<WireResponse>;

interface RequestOptions {
  readonly host: string;
  readonly method: string;
  readonly path: string;
  readonly headers: Record<string, unknown>;
}

const connectionReset = (): Error => Object.assign(new realm.Error('socket hang up'), { code: 'ECONNRESET' });

class Socket extends EventEmitter {
  private timer: unknown;

  constructor(private readonly time: SandboxTime) {
    super();
  }

  setKeepAlive(): void {}

  setTimeout(idleMs: number, onTimeout: () => void): void {
    this.timer = this.time.setTimeout(onTimeout, idleMs);
  }

  destroy(): void {
    this.time.clearTimeout(this.timer);
  }
}

class ClientRequest extends EventEmitter {
  private destroyed = false;

  constructor(
    readonly socket: Socket,
    private readonly send: (body: string | Buffer) => Promise<WireResponse>,
  ) {
    super();
  }

  end(body: string | Buffer = ''): void {
    this.send(body).then(
      ({ status, headers, body }) => {
        const stream = new Readable({ read() {} });
        stream.push(Buffer.from(body));
        stream.push(null);
        this.finish('response', Object.assign(stream, { statusCode: status, headers, complete: true }));
      },
      () => this.finish('error', connectionReset()),
    );
  }

  destroy(): void {
    this.destroyed = true;
    this.socket.destroy();
    this.emit('close');
  }

  private finish(event: 'response' | 'error', value: unknown): void {
    if (this.destroyed) return;
    this.emit(event, value);
    this.destroy();
  }
}

class Agent {
  destroy(): void {}
}

export function httpsModule(send: Send, time: SandboxTime): object {
  const request = ({ host, method, path, headers }: RequestOptions, onResponse: () => void): ClientRequest =>
    new ClientRequest(new Socket(time), (body) =>
      send(`https://${host}`, { method, url: path, headers: lowerCaseNames(headers), body }),
    ).on('response', onResponse);
  return { Agent, request };
}

export function fetchFunction(send: Send): typeof fetch {
  return async (input, init) => {
    const request = new realm.Request(input, init);
    const { origin, pathname, search } = new URL(request.url);
    const sent = {
      method: request.method,
      url: pathname + search,
      headers: Object.fromEntries(request.headers),
      body: await request.text(),
    };
    const { status, headers, body } = await new Promise<WireResponse>((resolve, reject) => {
      const signal = init?.signal;
      signal?.throwIfAborted();
      signal?.addEventListener('abort', () => reject(signal.reason));
      send(origin, sent).then(resolve, () => reject(new realm.TypeError('fetch failed', { cause: connectionReset() })));
    });
    return new realm.Response(body.toString() || null, { status, headers });
  };
}
