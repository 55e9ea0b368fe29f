import fc from 'fast-check';
import { simulationCase } from './cases';
import { runOnCore } from './core-run';
import { undecidable } from './undecidable';

export type Target = 'core' | 'pipeline';

/** One seed stands for one batch, and replays it. */
export const BATCH_SIZE = { core: 100, pipeline: 50 };

export interface Tally {
  cases: number;
  operations: number;
  /** Cases that docs/limits.md calls undecidable, by rule. */
  undecidable: Record<string, number>;
  failures: string[];
}

export const emptyTally = (): Tally => ({ cases: 0, operations: 0, undecidable: {}, failures: [] });

async function runBatch(target: Target, seed: number, size: number) {
  const cases = fc.sample(simulationCase, { seed, numRuns: size, unbiased: true });
  if (target === 'pipeline') {
    // Every AWS call goes through the real SDK here, so the longer histories are left to the core.
    const shorter = cases.map((input) => ({ ...input, steps: input.steps.slice(0, 2) }));
    return (await import('./pipeline-run')).runOnPipeline(shorter, seed);
  }
  const runs = [];
  for (const input of cases) runs.push(await runOnCore(input));
  return runs;
}

export async function simulate(target: Target, seed: number, size: number, tally = emptyTally()): Promise<Tally> {
  const replay = `Replay: npm run soak -- --${target} ${size} --seed ${seed}`;
  try {
    for (const [index, run] of (await runBatch(target, seed, size)).entries()) {
      tally.cases++;
      tally.operations += run.generated.truths.length;
      const rules = undecidable(run);
      for (const rule of rules ?? []) tally.undecidable[rule] = (tally.undecidable[rule] ?? 0) + 1;
      const moves = run.generated.truths.map((truth) => truth.move).join(', ');
      if (!rules) tally.failures.push(`Case ${index} (${moves}): ${run.problems[0]!.text}. ${replay}`);
    }
  } catch (error) {
    tally.failures.push(`${error}. ${replay}`);
  }
  return tally;
}
