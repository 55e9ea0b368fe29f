// npm run mutate [-- FILE…]: removes each listed guard in turn, in a copy, and expects the core's tests to fail.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MUTANTS } from './mutants';

const root = join(__dirname, '../..');
const copy = mkdtempSync(join(tmpdir(), 'cfn-verdict-mutants-'));
for (const path of ['lib', 'test/core', 'test/simulation', 'package.json'])
  cpSync(join(root, path), join(copy, path), { recursive: true });
symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
const { globalSetup: _bundling, ...config } = require(join(root, 'jest.config.js'));
writeFileSync(join(copy, 'jest.config.js'), `module.exports = ${JSON.stringify(config)}`);

/** The quick tests first. One that hangs has noticed too. */
const passes = () =>
  [['test/core/(plan|guard|operations|history|size-limits)'], ['test/simulation/slice', '-t', 'the core']].every(
    (selection) =>
      spawnSync(process.execPath, [require.resolve('jest/bin/jest'), '-i', '--bail', ...selection], {
        cwd: copy,
        timeout: 180_000,
      }).status === 0,
  );

try {
  if (!passes()) throw new Error('The tests fail without any mutation.');
  const only = process.argv.slice(2);
  const mutants = MUTANTS.filter(([name]) => only.length === 0 || only.includes(name));
  let caught = 0;
  for (const [name, guard, replacement] of mutants) {
    const file = join(copy, 'lib/core', `${name}.ts`);
    const source = readFileSync(file, 'utf8');
    // The formatter may break a line anywhere.
    const pattern = new RegExp(guard.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replaceAll(' ', '\\s+'));
    writeFileSync(
      file,
      source.replace(pattern, () => replacement),
    );
    if (!pattern.test(source)) console.log(`not found in ${name}.ts: ${guard}`);
    else if (passes()) console.log(`survived in ${name}.ts: ${guard}`);
    else caught++;
    writeFileSync(file, source);
  }
  console.log(`${caught} of ${mutants.length} mutants caught`);
  process.exitCode = caught === mutants.length ? 0 : 1;
} finally {
  rmSync(copy, { recursive: true });
}
