import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const ROOT = join(__dirname, '../..');
// A repository as a user has it, so that actionlint also checks each workflow against action.yml.
const repository = mkdtempSync(join(tmpdir(), 'cfn-verdict-actionlint-'));
const workflows = join(repository, '.github/workflows');

function actionlint(): { status: number | null; stdout: string } {
  const { error, status, stdout, stderr } = spawnSync('actionlint', [], { cwd: repository, encoding: 'utf8' });
  if (error) throw error;
  return { status, stdout: stdout + stderr };
}

beforeAll(() => {
  mkdirSync(join(repository, '.git'));
  cpSync(join(ROOT, 'action.yml'), join(repository, 'node_modules/cfn-verdict/action.yml'));
  cpSync(join(ROOT, 'examples/github'), workflows, { recursive: true });
});
afterAll(() => rmSync(repository, { recursive: true }));

test('the example workflows pass', () => {
  expect(actionlint()).toEqual({ status: 0, stdout: '' });
});

test('an input that the Action lacks would not', () => {
  const misspelt = readFileSync(join(workflows, 'token.yml'), 'utf8').replace('fail-fast:', 'failfast:');
  writeFileSync(join(workflows, 'misspelt.yml'), misspelt);
  expect(actionlint()).toEqual({ status: 1, stdout: expect.stringContaining('input "failfast" is not defined') });
});
