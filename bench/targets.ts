import type { Figures } from './figures';
import { totalOf } from './prices';
import { sumOf } from './statistics';
import { TOOL_NAMES } from './tools';
import { dollars, seconds } from './wording';

export interface Target {
  readonly target: string;
  readonly measured: string;
  readonly met: boolean;
}

/** The project's targets, each against what was measured. */
export function targetsFor({ calls, matrix, latency, scale, cost }: Figures): Target[] {
  return [
    ...(calls ? callTargets(calls) : []),
    ...(matrix ? matrixTargets(matrix) : []),
    ...(latency ? latencyTargets(latency) : []),
    ...(scale ? scaleTargets(scale) : []),
    ...(cost ? [costTarget(totalOf(cost.perThousandDeploys))] : []),
  ];
}

function callTargets({ tools, cycleCase }: NonNullable<Figures['calls']>): Target[] {
  const ours = tools.find(({ tool }) => tool === 'verdict-library');
  const theirs = tools.find(({ tool }) => tool === 'toolkit');
  if (!ours || !theirs) return [];
  const fewer = (what: string, times: number, our = 0, their = 0): Target => ({
    target: `${times} times fewer ${what} than toolkit-lib, at 10 minutes`,
    measured: `${our} against ${their}: ${(their / our).toFixed(1)} times`,
    met: their / our >= times,
  });
  const reads = Object.values(ours.reads);
  const oneRead = {
    target: 'One read for a healthy deploy',
    measured: reads.join(', '),
    met: reads.every((n) => n === 1),
  };
  if (cycleCase !== '10 minutes') return [oneRead];
  return [
    oneRead,
    fewer('reads', 300, ours.reads[cycleCase], theirs.reads[cycleCase]),
    fewer('calls of any kind', 40, sumOf(ours.cycle), sumOf(theirs.cycle)),
  ];
}

function matrixTargets([ours, ...peers]: NonNullable<Figures['matrix']>): Target[] {
  const [fastest] = peers.toSorted((a, b) => a.totalMs - b.totalMs);
  if (!ours || !fastest) return [];
  return [
    {
      target: `${ours.cycles} parallel cycles: none wrong, all with outputs`,
      measured: `${sumOf(ours.wrong)} wrong, ${ours.withOutputs} with outputs`,
      met: sumOf(ours.wrong) === 0 && ours.withOutputs === ours.cycles,
    },
    {
      target: 'Those cycles done sooner than with any peer',
      measured: `${seconds(ours.totalMs)} against ${seconds(fastest.totalMs)} (${TOOL_NAMES[fastest.tool]}; ${sumOf(fastest.wrong)} wrong)`,
      met: ours.totalMs < fastest.totalMs,
    },
  ];
}

function latencyTargets(rows: NonNullable<Figures['latency']>): Target[] {
  const ours = rows.find(({ eventDelayMs }) => eventDelayMs === 0)?.endToExit;
  const theirs = rows.find(({ tool }) => tool === 'toolkit')?.endToExit;
  if (!ours || !theirs) return [];
  return (['median', 'p95'] as const).map((figure) => ({
    target: `End to exit, ${figure}: a fifth of toolkit-lib's median`,
    measured: `${seconds(ours[figure])} against ${seconds(theirs.median)}`,
    met: ours[figure] <= theirs.median / 5,
  }));
}

function scaleTargets([few, many]: NonNullable<Figures['scale']>): Target[] {
  if (!few || !many) return [];
  const measures = ['cloudFormationReads', 'readUnits', 'writeUnits', 'transitions'] as const;
  const growth = Math.max(...measures.map((measure) => many[measure] / few[measure] - 1));
  const lost = few.lost + many.lost;
  return [
    {
      target: `${many.deploys} deploys against ${few.deploys}: at most 10% more work each, none lost`,
      measured: `at most ${(growth * 100).toFixed(1)}% more, ${lost} lost`,
      met: growth <= 0.1 && lost === 0,
    },
  ];
}

function costTarget(total: number): Target {
  return { target: 'At most $1.00 for 1,000 updates', measured: dollars(total), met: total <= 1 };
}
