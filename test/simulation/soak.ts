// npm run soak [-- --core CASES] [--pipeline CASES] [--seed FIRST]
import { parseArgs } from 'node:util';
import { BATCH_SIZE, emptyTally, simulate, type Target } from './simulate';

const { values } = parseArgs({
  options: { core: { type: 'string' }, pipeline: { type: 'string' }, seed: { type: 'string', default: '1' } },
});
const wanted =
  values.core || values.pipeline
    ? { core: values.core ?? 0, pipeline: values.pipeline ?? 0 }
    : { core: 100_000, pipeline: 2000 };

async function soak(target: Target, cases: number) {
  const tally = emptyTally();
  for (let batch = 0; batch * BATCH_SIZE[target] < cases; batch++) {
    const known = tally.failures.length;
    await simulate(
      target,
      Number(values.seed) + batch,
      Math.min(BATCH_SIZE[target], cases - batch * BATCH_SIZE[target]),
      tally,
    );
    for (const failure of tally.failures.slice(known)) console.log(failure);
    if (process.stderr.isTTY) process.stderr.write(`${target}: ${tally.cases} of ${cases}\r`);
  }
  console.log(`${target}: ${tally.cases} cases, ${tally.operations} operations, ${tally.failures.length} failed`);
  for (const [rule, count] of Object.entries(tally.undecidable)) console.log(`  undecidable, ${count}: ${rule}`);
  if (tally.failures.length > 0) process.exitCode = 1;
}

async function main() {
  if (![...Object.values(wanted), values.seed].every((value) => /^\d+$/.test(String(value)))) {
    console.error('--core, --pipeline and --seed take whole numbers.');
    process.exit(2);
  }
  for (const target of ['core', 'pipeline'] as const)
    if (Number(wanted[target]) > 0) await soak(target, Number(wanted[target]));
}

void main();
