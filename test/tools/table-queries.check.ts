// The queries in docs/table.md, as written, with the real AWS CLI.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { sharedRig } from '../pipeline/shared-rig';

const { rig, stack, play } = sharedRig();

test('the documented queries return the outcome by token, the latest, and the list', async () => {
  await play(stack('api').create({ token: 'run-42' }).update({ token: 'run-43', fails: 'Alarm' }));
  const page = readFileSync(join(__dirname, '../../docs/table.md'), 'utf8');
  const env = { PATH: process.env.PATH, ...rig().env() };
  const printed = [];
  for (const [, command] of page.matchAll(/```sh\n(.*?)```/gs))
    printed.push((await promisify(execFile)('sh', ['-c', command!], { env })).stdout);

  expect(printed.slice(0, 2).map((text) => JSON.parse(text))).toEqual(await rig().outcomes('api'));
  expect(printed[2]).toMatch(/^\S+\tfailed\tUPDATE_ROLLBACK_COMPLETE\n\S+\tsucceeded\tCREATE_COMPLETE\n$/);
});
