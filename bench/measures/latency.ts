import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../../local/cloudformation';
import { timeOf } from '../../local/cloudformation/timeline/rows';
import { type Subject, synthesizeApp } from '../apps';
import { Arena, type Entrant, requireSuccess, type Trial } from '../arena';
import { CAUSE } from '../drivers/driver';
import type { Measure } from '../settings';
import { drawLengths, type Spread, spreadOf } from '../statistics';
import { needsMonitor } from '../tools';

/** Milliseconds. */
export interface LatencyFigures extends Entrant {
  /** From a healthy deploy's last status until the tool is done. */
  readonly endToExit: Spread;
  /** From a resource's failure. It has no samples for a tool that never shows the cause. */
  readonly failureToCause: Spread;
  readonly failureToExit: Spread;
  /** From a resource's failure to the end of the rollback. Ours exit too early to see it, on the same deploys. */
  readonly rollback?: Spread;
}

const EVENT_DELAYS_MS = [0, 1000, 3000];
/** As wide as the slowest fixed poll, the AWS CLI's 30 s. */
const LENGTHS_MS = [15_000, 45_000] as const;
/** CI jobs have a runner each. Here they share a machine, so few of ours run at a time. */
const OUR_PROCESSES = 6;
const STARTS_APART_MS = 4000;
const PEERS_LOAD_MS = 10_000;

/** The rate limits are off, so that each deploy is timed as if it were alone in its account. */
export const measureLatency: Measure<LatencyFigures[]> = (settings) => {
  const { sizes, peers, seed, folder } = settings;
  const random = seededRandom(seed + 1);
  const subjects = (name: string, count: number, fails: boolean): Subject[] =>
    drawLengths(count, LENGTHS_MS, random).map((deployMs, index) => ({
      ...synthesizeApp(folder, `${name}-${index}`, { fails }),
      deployMs,
    }));
  const jobs = [...subjects('good', sizes.latency.samples, false), ...subjects('bad', sizes.latency.failures, true)];
  const ours = EVENT_DELAYS_MS.map((eventDelayMs): Entrant => ({ tool: 'verdict-cli', eventDelayMs }));
  const entrants = [...ours, ...peers.map((tool): Entrant => ({ tool }))];

  return async () => {
    const arena = await Arena.open(entrants, jobs, settings);
    const rows = entrants.map(async (entrant) => {
      // Ours are the times that a busy CPU would distort, so they begin once the peers have loaded.
      if (needsMonitor(entrant.tool))
        await sleep(PEERS_LOAD_MS + ours.indexOf(entrant) * (STARTS_APART_MS / ours.length));
      const concurrency = needsMonitor(entrant.tool) ? OUR_PROCESSES : undefined;
      const trials = await arena.run(entrant, { jobs, concurrency, staggerMs: STARTS_APART_MS });
      const good = trials.filter(({ stackName }) => stackName.startsWith('good'));
      const bad = trials.filter((trial) => !good.includes(trial));
      requireSuccess(entrant.tool, good);
      if (bad.some(({ deployError }) => !deployError)) throw new Error(`${entrant.tool} passed a failed deploy.`);
      const sinceFailure = (when: (trial: Trial) => number | undefined): Spread =>
        spreadOf(bad.map((trial) => (when(trial) ?? Number.NaN) - failedAt(trial)).filter(Number.isFinite));
      return {
        ...entrant,
        endToExit: spreadOf(good.map(({ deployedAt, deployEndedAt = Number.NaN }) => deployedAt - deployEndedAt)),
        failureToCause: sinceFailure((trial) => trial.causeShownAt),
        failureToExit: sinceFailure((trial) => trial.deployedAt),
        rollback: needsMonitor(entrant.tool) ? undefined : sinceFailure((trial) => trial.deployEndedAt),
      };
    });
    return Promise.all(rows).finally(() => arena.rig.stop());
  };
};

function failedAt({ stack }: Trial): number {
  const failure = stack?.rows.find((row) => row.ResourceStatusReason === CAUSE);
  return failure ? timeOf(failure) : Number.NaN;
}
