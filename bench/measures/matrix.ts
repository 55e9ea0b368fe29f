import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../../local/cloudformation';
import { synthesizeApp } from '../apps';
import { Arena, type Entrant } from '../arena';
import { hasOutputs, mistakeIn } from '../mistakes';
import type { Measure } from '../settings';
import { drawLengths, tally } from '../statistics';
import type { Tool } from '../tools';

export interface MatrixFigures {
  readonly tool: Tool;
  readonly cycles: number;
  /** Cycles by the first thing that the tool got wrong. */
  readonly wrong: Record<string, number>;
  /** The first error of each kind. */
  readonly examples: Record<string, string>;
  readonly withOutputs: number;
  /** From the first cycle's start to the last one's end. */
  readonly totalMs: number;
  readonly calls: number;
  readonly throttled: number;
}

const STALE_READS = { effect: 'stale', probability: 0.15, lagMs: [1000, 5000], notBeforeCreation: true } as const;

/** Parallel cycles of deploy, read outputs and destroy, under the rate limits and with stale reads. */
export const measureMatrix: Measure<MatrixFigures[]> = (settings) => {
  const {
    sizes: { matrix },
    peers,
    seed,
    folder,
  } = settings;
  const random = seededRandom(seed + 2);
  const destroys = drawLengths(matrix.cycles, matrix.destroyMs, random);
  const jobs = drawLengths(matrix.cycles, matrix.deployMs, random).map((deployMs, index) => ({
    ...synthesizeApp(folder, `suite-${index}`),
    deployMs,
    destroyMs: destroys[index],
  }));
  const entrants = (['verdict-library', ...peers] as const).map((tool): Entrant => ({ tool }));

  return async () => {
    const arena = await Arena.open(entrants, jobs, settings);
    arena.rig.cloudFormation.faults.limitRates();
    arena.rig.cloudFormation.faults.add(STALE_READS);
    const rows = entrants.map(async (entrant, index) => {
      // Starting is what takes CPU, so no two tools do it together.
      await sleep(index * matrix.apartMs);
      const trials = await arena.run(entrant, { jobs, wholeCycle: true });
      const mistakes = trials.flatMap((trial) => {
        const kind = mistakeIn(trial);
        return kind ? [[kind, (trial.deployError ?? trial.destroyError ?? '').slice(0, 300)] as const] : [];
      });
      const calls = arena.callsOf(entrant);
      return {
        tool: entrant.tool,
        cycles: trials.length,
        wrong: tally(mistakes.map(([kind]) => kind)),
        examples: Object.fromEntries(mistakes.toReversed()),
        withOutputs: trials.filter(hasOutputs).length,
        totalMs:
          Math.max(...trials.map(({ endedAt }) => endedAt)) - Math.min(...trials.map(({ startedAt }) => startedAt)),
        calls: calls.length,
        throttled: calls.filter(({ result }) => result === 'Throttling').length,
      };
    });
    return Promise.all(rows).finally(() => arena.rig.stop());
  };
};
