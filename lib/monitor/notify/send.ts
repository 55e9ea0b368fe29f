import { randomUUID } from 'node:crypto';
import { SlackMessageGone, SlackRateLimit, SlackRefusal } from '../../slack/errors';
import type { DeployRef, Told } from '../../store/slack-ledger';
import type { OutboxEntry } from '../../store/slack-outbox';
import { nextInLine } from './order';
import { digestOf, nextCall, type SlackCall } from './plan';
import { describe, type NotifyServices, situationOf } from './services';

/** Slack allows a post a second in each channel, and fifty edits a minute. */
export const PAUSE_MS: Readonly<Record<SlackCall['kind'], number>> = { post: 1000, reply: 1000, edit: 1200 };
/** Left at the end of an invocation for a slow call, and for recording it. */
const RESERVE_MS = 20_000;
/** Covers the difference between two functions' clocks. */
const LEASE_MARGIN_MS = 2000;
/** One message that keeps failing is passed over; this many in a row are an outage. */
const FAILURES_IN_AN_OUTAGE = 3;
const OUTAGE_PAUSE_MS = 15_000;
const RECORD_ATTEMPTS = 5;

/**
 * Works through the outbox until it is empty or `deadline`, when the function would be stopped, draws near. A lease that
 * outlasts the function makes this the only sender, which keeps the order and the pace, and posts nothing twice.
 */
export async function sendWaiting(services: NotifyServices, deadline: number): Promise<void> {
  const { outbox, now, sleep } = services;
  const holder = randomUUID();
  if (!(await outbox.holdLease(holder, deadline + LEASE_MARGIN_MS, now()))) return;

  let quietUntil = now();
  let passedOver: string[] = [];
  try {
    while (Math.max(quietUntil, now()) < deadline - RESERVE_MS) {
      if (quietUntil > now()) await sleep(quietUntil - now());
      const entries = (await outbox.entries()).filter(({ deploy }) => !passedOver.includes(deploy.id));
      const entry = nextInLine(entries, now());
      if (!entry) break;
      const { pauseMs, failed } = await advance(services, entry);
      quietUntil = now() + pauseMs;
      if (failed) passedOver.push(entry.deploy.id);
      else if (pauseMs > 0) passedOver = [];
      if (passedOver.length >= FAILURES_IN_AN_OUTAGE) {
        quietUntil = now() + OUTAGE_PAUSE_MS;
        break;
      }
    }
  } finally {
    // The next sender inherits the pause.
    await outbox.holdLease(holder, quietUntil, now());
  }
}

/** Makes the entry's next call, or removes it if none is left. */
async function advance(services: NotifyServices, entry: OutboxEntry): Promise<{ pauseMs: number; failed?: true }> {
  const { outbox, log, now } = services;
  const { deploy } = entry;
  const situation = await situationOf(services, deploy);
  const call = situation && nextCall(situation);
  if (!call) {
    await outbox.remove(deploy);
    return { pauseMs: 0 };
  }

  const pauseMs = PAUSE_MS[call.kind];
  const details = { ...describe(deploy), call: call.kind, news: call.news };
  let told: Told;
  try {
    told = await make(services, call, situation.told);
    log.info('Told Slack', details);
  } catch (error) {
    const reason = (error as Error).message;
    if (error instanceof SlackMessageGone && call.kind !== 'post') {
      log.warn('The Slack message is gone; any further news gets a new one', { ...details, reason });
      told = { posted: situation.told.posted, replied: situation.told.replied };
    } else if (error instanceof SlackRefusal || error instanceof SlackMessageGone) {
      await outbox.markRefused(entry, reason, now());
      return { pauseMs };
    } else {
      log.warn('Could not reach Slack; the message will be tried again', { ...details, reason });
      return error instanceof SlackRateLimit ? { pauseMs: error.retryAfterMs } : { pauseMs, failed: true };
    }
  }
  await record(services, deploy, told);
  return { pauseMs };
}

/** Returns what Slack has been told once the call is made. */
async function make({ slack }: NotifyServices, call: SlackCall, told: Told): Promise<Told> {
  const { to, content, news } = call;
  const digest = digestOf(content);
  switch (call.kind) {
    case 'post': {
      const address = await slack.post(to, content);
      return { ...told, posted: [...told.posted, news], ...(address && { message: { ...address, digest } }) };
    }
    case 'edit':
      await slack.edit(to, call.message, content);
      return { ...told, message: { ...call.message, digest } };
    case 'reply':
      await slack.reply(to, call.message, content, call.broadcast);
      return { ...told, replied: [...told.replied, news] };
  }
}

/** Tries harder than elsewhere: Slack has no idempotency key, so a post that goes unrecorded is made again. */
async function record({ ledger, now, sleep }: NotifyServices, deploy: DeployRef, told: Told): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await ledger.recordTold(deploy, told, now());
    } catch (error) {
      if (attempt === RECORD_ATTEMPTS) throw error;
      await sleep(1000);
    }
  }
}
