import { setTimeout } from 'node:timers/promises';

/** Measures spans of time. It has no date, because the runner's date is never trusted. */
export interface Clock {
  /** Milliseconds since an arbitrary moment. */
  elapsed(): number;
  /** Rejects with the signal's reason when it aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export const systemClock: Clock = {
  elapsed: (): number => performance.now(),
  async sleep(ms: number, signal?: AbortSignal): Promise<void> {
    try {
      await setTimeout(Math.max(0, ms), undefined, { signal });
    } catch (error) {
      throw signal?.aborted ? signal.reason : error;
    }
  },
};
