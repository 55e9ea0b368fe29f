import { findViolation } from './block-kit';
import type { Content, SlackMessage } from './message';
import { RateLimits } from './rate-limits';

export interface SlackRequest {
  readonly method: string;
  readonly path: string;
  /** With lower-case names. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: string;
}

export interface SlackResponse {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: string;
}

export interface SlackStandInOptions {
  readonly now: () => number;
  /** Called after each post and edit. */
  readonly onMessage?: (message: SlackMessage) => void;
}

const FIRST_CREDENTIAL = 'local-secret';
const CHANNEL_IDS: Readonly<Record<string, string>> = { '#deploys': 'C00DEPLOYS', '#payments': 'C0PAYMENTS' };
const WEBHOOK_PATH = /^\/services\/T0LOCAL\/(\w+)\/([\w-]+)$/;

/** The value of a secret that holds a webhook of the stand-in at `url`. */
export function webhookSecret(url: string, { channel = '#deploys', credential = FIRST_CREDENTIAL } = {}): string {
  return `${url}/services/T0LOCAL/${CHANNEL_IDS[channel] ?? 'C00MISSING'}/${credential}`;
}

/** The value of a secret that holds a bot token of the stand-in at `url`. */
export function botSecret(url: string, { credential = FIRST_CREDENTIAL } = {}): string {
  return JSON.stringify({ botToken: `xoxb-${credential}`, apiUrl: `${url}/api/` });
}

/** A Slack workspace with #deploys and #payments, behind incoming webhooks, chat.postMessage and chat.update. */
export class SlackStandIn {
  /** In the order posted. */
  readonly messages: SlackMessage[] = [];
  /** Every call, with `ok` or the error that it got. */
  readonly requests: { at: number; action: string; result: string }[] = [];
  private readonly limits: RateLimits;
  private credential: string | undefined = FIRST_CREDENTIAL;
  private down = false;
  private posted = 0;

  constructor(private readonly options: SlackStandInOptions) {
    this.limits = new RateLimits(options.now);
  }

  outage(down: boolean): void {
    this.down = down;
  }

  /** Revokes the token and the webhooks. */
  revoke(): void {
    this.credential = undefined;
  }

  /** Replaces the token and the webhooks with the ones made from `credential`. */
  reinstall(credential = FIRST_CREDENTIAL): void {
    this.credential = credential;
  }

  /** Answers 429 for this long. */
  rateLimit(seconds: number): void {
    this.limits.block(seconds);
  }

  /** Deletes a message, as an administrator might. */
  delete(ts: string): void {
    this.messages.splice(0, Infinity, ...this.messages.filter((message) => message.ts !== ts));
  }

  handle(request: SlackRequest): SlackResponse {
    const action = request.path.startsWith('/api/') ? request.path.slice('/api/'.length) : 'webhook';
    const { result, ...response } = this.answer(action, request);
    this.requests.push({ at: this.options.now(), action, result });
    return response;
  }

  private answer(action: string, request: SlackRequest): Answer {
    if (this.down) return plain(503, 'service_unavailable');
    if (request.method !== 'POST') return plain(405, 'method_not_allowed');
    if (action === 'webhook') return this.webhook(request);

    const { authorization } = request.headers;
    if (!authorization) return apiError('not_authed');
    if (this.credential === undefined) return apiError('token_revoked');
    if (authorization !== `Bearer xoxb-${this.credential}`) return apiError('invalid_auth');
    const fields = Object.fromEntries(new URLSearchParams(request.body));
    const content = { text: fields.text ?? '', blocks: parseJson(fields.blocks ?? '[]') } as Content;
    if (action === 'chat.postMessage') return this.postMessage(fields, content);
    if (action === 'chat.update') return this.update(fields, content);
    return apiError('unknown_method');
  }

  private webhook({ path, body }: SlackRequest): Answer {
    const [, channelId, credential] = WEBHOOK_PATH.exec(path) ?? [];
    if (!credential) return plain(404, 'no_service');
    if (credential !== this.credential) return plain(403, 'invalid_token');
    const channel = channelWithId(channelId);
    if (!channel) return plain(404, 'channel_not_found');
    const payload = parseJson(body) as Partial<Content> | undefined;
    if (typeof payload !== 'object' || payload === null) return plain(400, 'invalid_payload');
    const content = { text: payload.text ?? '', blocks: payload.blocks ?? [] };
    const violation = findViolation(content);
    if (violation) return plain(400, violation.error);
    const wait = this.limits.admitPost(channel);
    if (wait > 0) return retryAfter(wait, plain(429, 'rate_limited'));
    this.add({ channel }, content);
    return plain(200, 'ok');
  }

  private postMessage(fields: Fields, content: Content): Answer {
    const name = `#${fields.channel?.replace(/^#/, '')}`;
    const channel = name in CHANNEL_IDS ? name : channelWithId(fields.channel);
    if (!channel) return apiError('channel_not_found');
    const threadTs = fields.thread_ts;
    if (threadTs && !this.find(channel, threadTs)) return apiError('cannot_reply_to_message');
    const violation = findViolation(content);
    if (violation) return apiError(violation.error);
    const wait = this.limits.admitPost(channel);
    if (wait > 0) return retryAfter(wait, apiError('ratelimited'));
    const thread = threadTs ? { threadTs, broadcast: fields.reply_broadcast === 'true' } : {};
    return apiOk(this.add({ channel, ...thread }, content));
  }

  private update(fields: Fields, content: Content): Answer {
    // Unlike chat.postMessage, this takes no channel names.
    const channel = channelWithId(fields.channel);
    if (!channel) return apiError('channel_not_found');
    const message = this.find(channel, fields.ts);
    if (!message) return apiError('message_not_found');
    const violation = findViolation(content);
    if (violation) return apiError(violation.error);
    const wait = this.limits.admitEdit();
    if (wait > 0) return retryAfter(wait, apiError('ratelimited'));
    Object.assign(message, content).versions.push(content);
    this.options.onMessage?.(message);
    return apiOk(message);
  }

  private find(channel: string, ts: string | undefined): SlackMessage | undefined {
    return this.messages.find((message) => message.channel === channel && message.ts === ts);
  }

  private add(place: Pick<SlackMessage, 'channel' | 'threadTs' | 'broadcast'>, content: Content): SlackMessage {
    const postedAt = this.options.now();
    const ts = `${Math.floor(postedAt / 1000)}.${String(++this.posted).padStart(6, '0')}`;
    const message = { ...place, ...content, ts, postedAt, versions: [content] };
    this.messages.push(message);
    this.options.onMessage?.(message);
    return message;
  }
}

type Fields = Readonly<Record<string, string>>;
type Answer = SlackResponse & { readonly result: string };

function channelWithId(id: string | undefined): string | undefined {
  return Object.keys(CHANNEL_IDS).find((name) => CHANNEL_IDS[name] === id);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function plain(status: number, word: string): Answer {
  return { status, headers: { 'content-type': 'text/plain' }, body: word, result: word };
}

function json(body: object, result: string): Answer {
  return { status: 200, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body), result };
}

function apiOk({ channel, ts }: SlackMessage): Answer {
  return json({ ok: true, channel: CHANNEL_IDS[channel], ts }, 'ok');
}

function apiError(error: string): Answer {
  return json({ ok: false, error }, error);
}

function retryAfter(seconds: number, answer: Answer): Answer {
  return { ...answer, status: 429, headers: { ...answer.headers, 'retry-after': String(seconds) } };
}
