import { setTimeout as sleep } from 'node:timers/promises';
import { type CallRecord, seededRandom } from '../../local/cloudformation';
import { type Subject, synthesizeApp } from '../apps';
import { Arena, type Entrant, requireSuccess, type Trial } from '../arena';
import type { Measure } from '../settings';
import { tally } from '../statistics';
import type { Tool } from '../tools';

export interface CallFigures {
  /** Milliseconds, by case. */
  readonly lengths: Record<string, number>;
  /** The case that goes on to a destroy. */
  readonly cycleCase: string;
  readonly tools: {
    readonly tool: Tool;
    /** By case: reads from the call that starts the deploy until the tool is done. */
    readonly reads: Record<string, number>;
    /** By action: every call from preparing through destroying. */
    readonly cycle: Record<string, number>;
  }[];
}

const MINUTE = 60_000;
/** Added at random to each length: one of toolkit-lib's status polls. */
const JITTER_MS = 5000;
const WORKERS_APART_MS = 2000;
/** For any call that the monitor makes after its verdict. */
const AFTERMATH_MS = 5000;

export const measureCalls: Measure<CallFigures> = (settings) => {
  const { sizes, peers, seed, folder } = settings;
  const random = seededRandom(seed);
  const subject = (
    label: string,
    stackName: string,
    minutes: number,
    nestedStacks = 0,
  ): Subject & { label: string } => ({
    ...synthesizeApp(folder, stackName, { nestedStacks }),
    label,
    deployMs: Math.round(minutes * MINUTE + random() * JITTER_MS),
    destroyMs: Math.round(sizes.cycle.destroyMs + random() * JITTER_MS),
  });
  const { deployMinutes } = sizes.cycle;
  const cycled = subject(deployMinutes === 1 ? '1 minute' : `${deployMinutes} minutes`, 'cycle', deployMinutes);
  const others = [
    ...(deployMinutes === 1 ? [] : [subject('1 minute', 'short', 1)]),
    subject('7 nested stacks', 'tree', 1, 7),
  ];
  const cases = [...others, cycled].sort((a, b) => a.label.localeCompare(b.label));
  const tools: Tool[] = ['verdict-library', 'verdict-cli', ...peers];
  const pairs = tools.map((tool): [Entrant, Entrant] => [{ tool }, { tool }]);

  return async () => {
    const arena = await Arena.open(pairs.flat(), cases, settings);
    arena.rig.cloudFormation.faults.limitRates();
    const rows = pairs.map(async ([cycler, deployer], index) => {
      await sleep(index * WORKERS_APART_MS);
      const [cycle, deploys] = await Promise.all([
        arena.run(cycler, { jobs: [cycled], wholeCycle: true }),
        arena.run(deployer, { jobs: others, staggerMs: 1000 }),
      ]);
      requireSuccess(cycler.tool, [...cycle, ...deploys]);
      await sleep(AFTERMATH_MS);
      const calls = [...arena.callsOf(cycler), ...arena.callsOf(deployer)];
      const reads = cases.flatMap(({ label, stackName }) =>
        [...cycle, ...deploys]
          .filter((trial) => trial.stackName === stackName)
          .map((trial) => [label, readsDuring(trial, calls)]),
      );
      return {
        tool: cycler.tool,
        reads: Object.fromEntries(reads),
        cycle: tally(arena.callsOf(cycler).map(({ action }) => action)),
      };
    });
    const lengths = Object.fromEntries(cases.map(({ label, deployMs }) => [label, deployMs]));
    return { lengths, cycleCase: cycled.label, tools: await Promise.all(rows).finally(() => arena.rig.stop()) };
  };
};

function readsDuring({ stackName, deployedAt }: Trial, calls: readonly CallRecord[]): number {
  // A nested stack's name begins with its parent's.
  const own = calls.filter(({ stack }) => stack === stackName || stack?.startsWith(`${stackName}-`));
  const start = own.findIndex(
    ({ action, result }) => /^(ExecuteChangeSet|CreateStack)$/.test(action) && result === 'ok',
  );
  return own.slice(start + 1).filter(({ at }) => at <= deployedAt).length;
}
