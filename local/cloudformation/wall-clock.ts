import type { Clock } from '../clock/clock';

/** For the stand-in on its own. These timers do not keep the process alive, so a deploy left running hangs nothing. */
export const realClock: Clock = {
  now: () => Date.now(),
  after: (delayMs, action) => {
    const timer = setTimeout(action, delayMs).unref();
    return () => clearTimeout(timer);
  },
};
