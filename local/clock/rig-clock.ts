import { setImmediate as nextTurn, setTimeout as pause } from 'node:timers/promises';
import type { Clock } from './clock';
import { TimerQueue } from './timer-queue';

/** The clock as the rig itself sees it: it also drives time, and knows whether anything is left to do. */
export abstract class RigClock implements Clock {
  abstract readonly virtual: boolean;
  protected readonly timers = new TimerQueue();
  protected readonly inFlight = new Set<Promise<unknown>>();
  private stopped = false;

  abstract now(): number;

  /** Lets the next thing happen. Returns false once nothing more is due by `deadline`. */
  abstract step(deadline: number): Promise<boolean>;

  /** A `background` timer, such as a schedule's, does not keep the clock from being idle. */
  after(delayMs: number, action: () => void, background = false): () => void {
    if (this.stopped) return () => {};
    return this.timers.add(this.now() + Math.max(0, Math.ceil(delayMs) || 0), action, background);
  }

  /** Marks real I/O, during which virtual time stands still. It must not itself wait on the clock. */
  hold<T>(work: Promise<T>): Promise<T> {
    const release = (): boolean => this.inFlight.delete(work);
    this.inFlight.add(work);
    work.then(release, release);
    return work;
  }

  /** Resolves once all I/O, and all that follows from it at once, is done. */
  async drain(): Promise<void> {
    do {
      await Promise.allSettled(this.inFlight);
      await nextTurn();
    } while (this.inFlight.size > 0);
  }

  get idle(): boolean {
    return this.timers.foreground === 0 && this.inFlight.size === 0;
  }

  stop(): void {
    this.stopped = true;
    this.timers.clear();
  }
}

/** Jumps from timer to timer, and only when asked to. */
export class VirtualClock extends RigClock {
  readonly virtual = true;

  constructor(private time: number) {
    super();
  }

  now(): number {
    return this.time;
  }

  async step(deadline: number): Promise<boolean> {
    await this.drain();
    const dueAt = this.timers.nextDueAt() ?? Number.POSITIVE_INFINITY;
    this.time = Math.max(this.time, Math.min(dueAt, deadline));
    if (dueAt > deadline) return false;
    this.timers.runDue(this.time);
    await this.drain();
    return true;
  }
}

const POLL_MS = 5;
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** Runs at the machine's pace, from any starting time. */
export class RealClock extends RigClock {
  readonly virtual = false;
  private readonly offset: number;
  private alarm?: { readonly dueAt: number; cancel(): void };

  constructor(startAt?: number) {
    super();
    this.offset = startAt === undefined ? 0 : startAt - Date.now();
  }

  now(): number {
    return Date.now() + this.offset;
  }

  override after(delayMs: number, action: () => void, background = false): () => void {
    const cancel = super.after(delayMs, action, background);
    this.arm();
    return cancel;
  }

  async step(deadline: number): Promise<boolean> {
    await pause(Math.max(0, Math.min(POLL_MS, deadline - this.now())));
    return this.now() < deadline;
  }

  override stop(): void {
    super.stop();
    this.alarm?.cancel();
  }

  private arm(): void {
    const dueAt = this.timers.nextDueAt();
    if (dueAt === undefined || (this.alarm && this.alarm.dueAt <= dueAt)) return;
    this.alarm?.cancel();
    const ring = (): void => {
      this.alarm = undefined;
      this.timers.runDue(this.now());
      this.arm();
    };
    const delayMs = Math.min(dueAt - this.now(), LONGEST_TIMEOUT_MS);
    if (delayMs > 0) {
      const timeout = setTimeout(ring, delayMs);
      this.alarm = { dueAt, cancel: () => clearTimeout(timeout) };
    } else {
      const immediate = setImmediate(ring);
      this.alarm = { dueAt, cancel: () => clearImmediate(immediate) };
    }
  }
}
