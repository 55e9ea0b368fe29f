import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { MEASURE_NAMES, type MeasureName, takeMeasures } from './figures';
import { render } from './report';
import { FULL, QUICK } from './settings';
import { targetsFor } from './targets';
import { installPeers, type Peer, ROOT } from './tools';

interface Flags {
  readonly json?: boolean;
  readonly quick?: boolean;
  readonly only?: MeasureName[];
  readonly seed?: number;
}

function parseSeed(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

async function bench({ json, quick = false, only = MEASURE_NAMES, seed = randomInt(1e6) }: Flags): Promise<void> {
  const versions = installPeers();
  execFileSync(process.execPath, [join(ROOT, 'scripts/bundle.mjs')]);
  const folder = mkdtempSync(join(tmpdir(), 'cfn-verdict-bench-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  process.once('SIGINT', () => process.exit(130));
  const log = (line: string): void => console.error(`${process.uptime().toFixed(0).padStart(5)} s  ${line}`);
  if (!versions['aws-cli']) log('The AWS CLI is not on the PATH, so it is left out.');

  const settings = { sizes: quick ? QUICK : FULL, peers: Object.keys(versions) as Peer[], seed, folder };
  const { figures, errors } = await takeMeasures(only, settings, log);
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, Node ${process.versions.node}`;
  if (json) {
    const run = { quick, seed, machine, versions, seconds: Math.round(process.uptime()) };
    console.log(JSON.stringify({ ...run, targets: targetsFor(figures), ...figures, errors }, undefined, 2));
  } else {
    const peers = Object.entries(versions).map((entry) => entry.join(' '));
    console.log(
      `${quick ? 'A quick' : 'A full-size'} run with seed ${seed} on ${machine}. Peers: ${peers.join(', ')}.`,
    );
    console.log(`\n${render(figures)}`);
  }
  // A missed target is a result. Only a measure that could not be taken is an error.
  process.exit(Object.keys(errors).length > 0 ? 1 : 0);
}

new Command('npm run bench --')
  .description('Compares the monitor with the polling tools, against a local stand-in for CloudFormation.')
  .option('--json', 'print the figures as JSON')
  .option('--quick', 'fewer and shorter deploys, and rougher timings, in under five minutes')
  .addOption(new Option('--only <measures...>', 'take only these measures').choices(MEASURE_NAMES))
  .option('--seed <number>', "repeat an earlier run's deploy lengths", parseSeed)
  .action(bench)
  .parseAsync()
  .catch((error: Error) => {
    console.error(error.message);
    process.exit(1);
  });
