import type { Clock } from '../clock/clock';
import { realm } from './realm';

type Callback = (...args: unknown[]) => void;

class TimerHandle {
  cancel = (): void => {};
  ref(): this {
    return this;
  }
  unref(): this {
    return this;
  }
}

/** What one instance of loaded code gets in place of Node's time and randomness. */
export class SandboxTime {
  private readonly live = new Set<TimerHandle>();
  private closed = false;

  constructor(
    private readonly clock: Clock,
    private readonly random: () => number,
  ) {}

  readonly setTimeout = (callback: Callback, delayMs = 0, ...args: unknown[]): TimerHandle =>
    this.start(new TimerHandle(), delayMs, () => callback(...args));

  readonly clearTimeout = (handle: unknown): void => {
    if (handle instanceof TimerHandle && this.live.delete(handle)) handle.cancel();
  };

  globals(): Record<string, unknown> {
    const now = (): number => this.clock.now();
    return {
      ...this.timerFunctions(),
      Date: new Proxy(realm.Date, {
        construct: (date, args) => Reflect.construct(date, args.length > 0 ? args : [now()]),
        get: (date, name) => (name === 'now' ? now : Reflect.get(date, name)),
      }),
      Math: Object.create(realm.Math, { random: { value: this.random } }),
      performance: { now, timeOrigin: 0 },
      AbortSignal: new Proxy(realm.AbortSignal, {
        get: (signal, name) => (name === 'timeout' ? this.timeoutSignal : Reflect.get(signal, name)),
      }),
    };
  }

  modules(): Record<string, unknown> {
    return { timers: this.timerFunctions(), 'timers/promises': { setTimeout: this.sleep } };
  }

  /** Drops every pending timer. */
  freeze(): void {
    for (const handle of this.live) this.clearTimeout(handle);
  }

  /** Drops every timer, now and from now on. */
  close(): void {
    this.closed = true;
    this.freeze();
  }

  private timerFunctions(): Record<string, unknown> {
    return {
      setTimeout: this.setTimeout,
      setImmediate: (callback: Callback, ...args: unknown[]) => this.setTimeout(callback, 0, ...args),
      setInterval: (callback: Callback, periodMs = 1) => {
        const handle = new TimerHandle();
        const tick = (): void => {
          this.start(handle, Math.max(1, periodMs), tick);
          callback();
        };
        return this.start(handle, Math.max(1, periodMs), tick);
      },
      clearTimeout: this.clearTimeout,
      clearImmediate: this.clearTimeout,
      clearInterval: this.clearTimeout,
    };
  }

  private start(handle: TimerHandle, delayMs: number, action: () => void): TimerHandle {
    if (this.closed) return handle;
    this.live.add(handle);
    handle.cancel = this.clock.after(delayMs, () => {
      this.live.delete(handle);
      action();
    });
    return handle;
  }

  private readonly timeoutSignal = (delayMs: number): AbortSignal => {
    const controller = new realm.AbortController();
    this.setTimeout(() => controller.abort(new realm.DOMException('The operation timed out', 'TimeoutError')), delayMs);
    return controller.signal;
  };

  private readonly sleep = (delayMs: number, value?: unknown, options?: { signal?: AbortSignal }): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const signal = options?.signal;
      signal?.throwIfAborted();
      signal?.addEventListener('abort', () => reject(signal.reason));
      this.setTimeout(() => resolve(value), delayMs);
    });
}
