import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { devDependencies, version } from '../../package.json';
import { runAction } from '../cli/action-runner';
import { LiveRig } from '../cli/live-rig';

const ROOT = join(__dirname, '../..');
const UNTRACKED = /(^|\/)(node_modules|dist|cdk\.out|coverage|\.cache|\.git)$/;
const folder = mkdtempSync(join(tmpdir(), 'cfn-verdict-install-'));
const checkout = join(folder, 'checkout');
const live = new LiveRig(0);

// npm's settings stay, but not what `npm run` says about this checkout.
const npmEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name)),
  ),
  PATH: process.env.PATH?.split(':')
    .filter((entry) => !entry.includes('node_modules'))
    .join(':'),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
};

/** Not synchronous, because the rig answers from this process. */
function run(cwd: string, [program = '', ...args]: string[], env: NodeJS.ProcessEnv = npmEnv): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, env }, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
    );
  });
}

beforeAll(async () => {
  cpSync(ROOT, checkout, { recursive: true, filter: (path) => !UNTRACKED.test(relative(ROOT, path)) });
  const git = ['git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Copy the working tree']])
    await run(checkout, [...git, ...args]);
  await live
    .stack('done', (life) => life.create({ token: 't1', outputs: { Url: 'https://example.com' } }))
    .reach('CREATE_COMPLETE');
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

// This also leaves the checkout with the dependencies that `npm pack` needs.
test('the Action builds itself in a bare checkout', async () => {
  const step = await runAction(checkout, { stack: 'done', token: 't1' }, { ...npmEnv, ...live.rig.env() });
  expect(step).toMatchObject({ code: 0, outputs: { verdict: 'succeeded' } });
});

const sources = {
  tarball: async (): Promise<string> => {
    await run(checkout, ['npm', 'pack', '--pack-destination', folder]);
    return join(folder, `cfn-verdict-${version}.tgz`);
  },
  git: async (): Promise<string> => `git+${pathToFileURL(checkout)}`,
};

describe.each(['tarball', 'git'] as const)('installed from %s', (source) => {
  const project = join(folder, source);
  const node = (file: string, text: string, env: NodeJS.ProcessEnv): Promise<string> => {
    writeFileSync(join(project, file), text);
    return run(project, [process.execPath, file], env);
  };

  beforeAll(async () => {
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{ "name": "consumer", "private": true }');
    await run(project, ['npm', 'install', await sources[source]()]);
  });

  test('it brings neither the CDK nor a bundler', () => {
    const installed = readdirSync(join(project, 'node_modules'));
    expect(installed.filter((name) => /^(aws-cdk|constructs|esbuild)/.test(name))).toEqual([]);
  });

  test('the CLI waits on a deploy', async () => {
    const waiting = run(project, ['node_modules/.bin/cfn-verdict', 'wait', source, '--token', 't1', '--json'], {
      ...npmEnv,
      ...live.rig.env(),
    });
    live.rig.cloudFormation.play(live.stack(source, (life) => life.create({ token: 't1', duration: 3000 })).life);
    expect(JSON.parse(await waiting)).toMatchObject({ stackName: source, verdict: 'succeeded' });
  });

  test('the Action runs from node_modules', async () => {
    const installed = join(project, 'node_modules/cfn-verdict');
    const step = await runAction(installed, { command: 'status', stack: 'done' }, { ...npmEnv, ...live.rig.env() });
    expect(step.outputs.verdict).toBe('succeeded');
  });

  const use = `connect().then((monitor) => waitForDeploy(monitor, 'done', { token: 't1' })).then(({ outputs }) => console.log(outputs?.Url));`;

  test.each([
    ['use.mjs', "import { connect, waitForDeploy } from 'cfn-verdict/client';"],
    ['use.cjs', "const { connect, waitForDeploy } = require('cfn-verdict/client');"],
  ])('the library works in %s', async (file, load) => {
    expect(await node(file, `${load}\n${use}`, live.rig.env())).toBe('https://example.com\n');
  });

  test("the library's types hold without the CDK", async () => {
    const misuse = '// @ts-expect-error\nconnect({ region: 1 });';
    writeFileSync(
      join(project, 'use.mts'),
      `import { connect, waitForDeploy } from 'cfn-verdict/client';\n${use}\n${misuse}`,
    );
    const types = ['--typeRoots', join(ROOT, 'node_modules/@types'), '--types', 'node'];
    const tsc = [
      join(ROOT, 'node_modules/.bin/tsc'),
      '--noEmit',
      '--strict',
      '--module',
      'node20',
      ...types,
      'use.mts',
    ];
    expect(await run(project, tsc)).toBe('');
  });

  test('a CDK app synthesizes the monitor with nothing on the PATH', async () => {
    const peers = (['aws-cdk-lib', 'constructs'] as const).map((name) => `${name}@${devDependencies[name]}`);
    await run(project, ['npm', 'install', ...peers]);
    const app = `
      const { App, Stack } = require('aws-cdk-lib');
      const { DeployMonitor } = require('cfn-verdict');
      const app = new App({ outdir: 'cdk.out' });
      new DeployMonitor(new Stack(app, 'Tools'), 'Monitor');
      app.synth();`;
    await node('app.cjs', app, { PATH: join(folder, 'nowhere') });

    const template = JSON.parse(readFileSync(join(project, 'cdk.out/Tools.template.json'), 'utf8'));
    const functions = Object.values<any>(template.Resources).filter(({ Type }) => Type === 'AWS::Lambda::Function');
    const bundles = functions.map(
      ({ Properties }) => `cdk.out/asset.${Properties.Code.S3Key.replace('.zip', '')}/index.js`,
    );
    expect(bundles.map((bundle) => existsSync(join(project, bundle)))).toEqual([true, true, true]);
    expect(existsSync(join(project, 'node_modules/esbuild'))).toBe(false);
  });
});
