/** The rig's time, virtual or real. Stand-ins never use `Date.now()` or `setTimeout` themselves. */
export interface Clock {
  /** Epoch milliseconds. */
  now(): number;
  /** Runs `action` once, `delayMs` from now. Timers due at the same time run in the order set. Returns a cancel. */
  after(delayMs: number, action: () => void): () => void;
}

export function sleep(clock: Clock, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(delayMs, resolve));
}
