// The combinations of faults that docs/limits.md lists as undecidable. Each rule looks at what the case did, and
// excuses only the symptom that the page describes. Excused cases are counted and reported, never passed over.
import type { SimulationCase } from './cases';
import { beganWithin, type Problem } from './check';
import { type Deliveries, statusRows } from './deliveries';
import type { Generated, Truth } from './generate';
import { isOwnRow, type Row } from './history-writer';

interface Run {
  input: SimulationCase;
  generated: Generated;
  deliveries: Deliveries;
  problems: Problem[];
}

const second = (at: number) => Math.floor(at / 1000);
const onTime = ({ deliveries }: Run, row: Row) => (deliveries.get(row) ?? []).some((at) => at < row.at + 2000);
const concerns = ({ truth, said }: Problem, other: Truth) =>
  truth === other || (said !== undefined && beganWithin(said, other));

/** Runs of token-less operations on one stack, with no status on time from the first's end to the last's start. */
function seams(run: Run): Truth[][] {
  return run.generated.truths.flatMap((first) => {
    const later = run.generated.truths.filter((other) => other.stack === first.stack && other.start > first.start);
    return later.flatMap((last, index) => {
      const between = later.slice(0, index);
      const hidden = [statusRows(first).at(-1)!, ...between.flatMap(statusRows), statusRows(last)[0]!];
      return !first.token && !last.token && !hidden.some((row) => onTime(run, row)) ? [[first, ...between, last]] : [];
    });
  });
}

const RULES: Record<string, (run: Run, problem: Problem) => boolean> = {
  'a hidden seam shows the later rollback on the earlier operation': (run, problem) =>
    problem.kind === 'failing' &&
    seams(run).some((seam) => concerns(problem, seam[0]!) && seam.at(-1)!.verdict === 'failed'),

  'a hidden seam and a stale read merge two operations that ended alike': (run, problem) =>
    run.input.staleReads > 0 &&
    problem.kind !== 'waiter' &&
    seams(run).some((seam) => {
      const [first, last] = [seam[0]!, seam.at(-1)!];
      const isTrue = !problem.said || problem.said.verdict === first.verdict;
      return first.status === last.status && isTrue && seam.some((truth) => concerns(problem, truth));
    }),

  'a refused delete that gives no reason passes for a missing end': (run, problem) =>
    run.input.reasons === 'history-only' &&
    run.generated.truths.some((truth, index, all) => {
      const refused = all
        .slice(index + 1)
        .find(({ move, status }) => move === 'delete refused' && status === truth.status);
      if (!refused || refused.token || truth.token || onTime(run, statusRows(truth).at(-1)!)) return false;
      const isTrue = !problem.said || problem.said.verdict === truth.verdict;
      return isTrue && problem.kind !== 'waiter' && (concerns(problem, truth) || concerns(problem, refused));
    }),

  "an operation shows nothing outside a neighbour's seconds": (run, { kind, truth }) => {
    if (kind !== 'missing' || !truth || (truth.token && !truth.stack.parent)) return false;
    const others = run.generated.truths.filter((other) => other !== truth);
    const heard = truth.rows.filter((row) => run.deliveries.get(row)?.length);
    const isShadowed = (row: Row) =>
      others.some((other) => second(row.at) >= second(other.start) && second(row.at) <= second(other.end) + 1);
    return heard.every(
      (row) => isShadowed(row) && (truth.stack.parent || row.StackId !== truth.stack.id || !isOwnRow(row)),
    );
  },

  'an undoing with no sign of its deploy, and no history, passes for a requested one': (run, problem) => {
    const { failingReads, staleReads, reasons } = run.input;
    return run.generated.truths.some((truth) => {
      const turn = statusRows(truth).find((row) => /^(.*ROLLBACK|DELETE)_IN_PROGRESS$/.test(row.ResourceStatus));
      if (!turn || turn === truth.rows[0] || !concerns(problem, truth) || problem.kind === 'waiter') return false;
      const saysNothing = truth.move === 'update cancel' || reasons === 'history-only';
      const signs = truth.rows.filter(
        (row) => row === truth.rows[0] || (row.StackId === truth.stack.id && second(row.at) < second(turn.at)),
      );
      const unchecked =
        turn.ResourceStatus === 'DELETE_IN_PROGRESS' || staleReads > 0 || !['none', 'describe'].includes(failingReads);
      return saysNothing && unchecked && !signs.some((row) => onTime(run, row));
    });
  },

  "a lagging history makes a nested stack's operation look direct": (run, { kind, said }) => {
    if (kind !== 'verdict' || !said || run.input.staleReads === 0) return false;
    const parents = run.generated.truths.filter(
      (truth) => truth.stack.id !== said.stackId && truth.rows.some((row) => row.StackId === said.stackId),
    );
    const endsSo = (row: Row) =>
      row.StackId === said.stackId &&
      row.ResourceStatus === said.status &&
      second(row.at) === second(Date.parse(said.endedAt!));
    const parentId = run.generated.rows.find(
      (row) => row.PhysicalResourceId === said.stackId && !isOwnRow(row),
    )?.StackId;
    const startsAbove = (truth: Truth) => [truth.rows[0]!, truth.rows.find((row) => row.StackId === parentId)!];
    return parents.some((truth) => truth.rows.some(endsSo) && !startsAbove(truth).every((row) => onTime(run, row)));
  },
};

/** The rules that explain all of a run's problems, or undefined if any problem is a real failure. */
export function undecidable(run: Run): string[] | undefined {
  const names = run.problems.map((problem) => Object.keys(RULES).find((name) => RULES[name]!(run, problem)));
  return names.every((name) => name !== undefined) ? [...new Set(names)] : undefined;
}
