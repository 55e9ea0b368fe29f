// The real CDK CLI prepares; the built CLI executes and waits.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { App, CfnOutput, CfnResource, Stack, Stage } from 'aws-cdk-lib';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { type Rig, startRig } from '../../local/rig';
import { type CliResult, runCli } from '../cli/run-cli';
import { Project } from '../deploy/project';

const [HOME, OTHER] = ['111122223333', '444455556666'];
const PLACES = {
  'Prod-Network': { account: HOME, region: 'us-east-1' },
  'Prod-Data': { account: OTHER, region: 'eu-west-1' },
  'Prod-Web': { account: HOME, region: 'eu-west-1' },
};
const project = new Project();
let rig: Rig;

beforeAll(async () => {
  rig = await startRig({
    clock: 'real',
    otherAccounts: [OTHER],
    context: { regions: 'eu-west-1', readerAccounts: HOME },
  });
  rig.cloudFormation.durations = () => 3000;
  symlinkSync(join(__dirname, '../../node_modules'), join(project.path, 'node_modules'));
  project.write('cdk.json', { notices: false, outputsFile: 'from-cdk-json.json' });
});
afterAll(async () => {
  project.remove();
  await rig.stop();
});

function synthesize(define: (app: App) => void): void {
  const app = new App({ outdir: join(project.path, 'cdk.out') });
  define(app);
  app.synth();
}

function addQueue(stack: Stack, version: string, fate: object = {}): Stack {
  new CfnResource(stack, 'Queue', { type: 'AWS::SQS::Queue', properties: { QueueName: version } }).addMetadata(
    'StandIn',
    fate,
  );
  new CfnOutput(stack, 'Version', { value: version });
  return stack;
}

function threeStacks(webVersion: string): void {
  synthesize((app) => {
    const prod = new Stage(app, 'Prod');
    const web = addQueue(new Stack(prod, 'Web', { env: PLACES['Prod-Web'] }), webVersion);
    const data = addQueue(new Stack(prod, 'Data', { env: PLACES['Prod-Data'] }), 'data');
    web.addStackDependency(data);
    data.addStackDependency(addQueue(new Stack(prod, 'Network', { env: PLACES['Prod-Network'] }), 'network'));
  });
}

function cli(command: string, ...args: string[]): Promise<CliResult> {
  // CDK's asset publisher needs a host name.
  const endpoint = rig.url.replace('127.0.0.1', 'localhost');
  const env = {
    ...rig.env(),
    AWS_ENDPOINT_URL: endpoint,
    CDK_S3_FORCE_PATH_STYLE: 'true',
    CDK_HOME: join(project.path, '.cdk'),
    CI: 'true',
  };
  const common = ['--app', 'cdk.out', '--monitor-region', 'us-east-1', '--json'];
  return runCli([command, ...common, ...args], { endpoint, env, cwd: project.path });
}

const summary = (result: CliResult): string[] =>
  result.json().map((each: any) => `${each.stackName} ${each.verdict ?? each.error.message}`);

/** From each call that started an operation to that operation's last row. */
function spansOf(outcomes: any[]): { stackName: string; from: number; to: number }[] {
  return outcomes.map(({ stackId, stackName, token, account, region }) => {
    const rows = rig.cloudFormation
      .stack(stackId, { account, region })!
      .rows.filter((row) => row.ClientRequestToken === token);
    return { stackName, from: Date.parse(rows[0]!.Timestamp), to: Date.parse(rows.at(-1)!.Timestamp) };
  });
}

function expectOrderWithoutPolling(outcomes: any[]): void {
  const spans = spansOf(outcomes);
  const reads = rig.cloudFormation.calls.filter(
    ({ action, caller }) => /^DescribeStack(s|Events)$/.test(action) && caller !== 'reconcile',
  );
  for (const [index, { from, to }] of spans.entries()) {
    expect(to - from).toBeGreaterThanOrEqual(3000);
    expect(from).toBeGreaterThan(spans[index - 1]?.to ?? 0);
    expect(reads.filter(({ at }) => at >= from && at <= to)).toEqual([]);
  }
}

test('three stacks in two accounts and two regions deploy in order, with no read while they do', async () => {
  threeStacks('v1');
  const result = await cli('deploy', '--concurrency', '3', '--outputs-file', 'outputs.json');

  expect([result.code, summary(result)]).toEqual([
    0,
    ['Prod-Network succeeded', 'Prod-Data succeeded', 'Prod-Web succeeded'],
  ]);
  expect(result.json()).toMatchObject(Object.values(PLACES));
  expectOrderWithoutPolling(result.json());
  expect(rig.cloudFormation.callsTo('ExecuteChangeSet').map(({ caller }) => caller)).toEqual(
    Object.values(PLACES).map(({ account, region }) => `cdk-hnb659fds-deploy-role-${account}-${region}`),
  );
  expect(result.stderr).not.toContain('✅');
  expect(() => project.read('from-cdk-json.json')).toThrow('ENOENT');
});

test('a second deploy changes one stack, and writes the current outputs of all', async () => {
  threeStacks('v2');
  const result = await cli('deploy', 'Prod/Web', '--outputs-file', 'outputs.json');

  expect([result.code, summary(result)]).toEqual([
    0,
    ['Prod-Network no_changes', 'Prod-Data no_changes', 'Prod-Web succeeded'],
  ]);
  expect(JSON.parse(project.read('outputs.json'))).toEqual({
    'Prod-Network': { Version: 'network' },
    'Prod-Data': { Version: 'data' },
    'Prod-Web': { Version: 'v2' },
  });
  expect(result.stderr).not.toContain('= v1');
});

test('they are destroyed in reverse order, with no read while they are', async () => {
  const result = await cli('destroy', '--all', '--yes', '--concurrency', '3');
  expect([result.code, summary(result)]).toEqual([
    0,
    ['Prod-Web succeeded', 'Prod-Data succeeded', 'Prod-Network succeeded'],
  ]);
  expectOrderWithoutPolling(result.json());
});

test('CDK still wants IAM changes approved, until its own flag says otherwise', async () => {
  synthesize(
    (app) => new Role(new Stack(app, 'Iam'), 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') }),
  );
  const unapproved = await cli('deploy');
  expect([unapproved.code, summary(unapproved)]).toEqual([1, [expect.stringContaining('It wants approval')]]);
  expect(unapproved.stderr).toContain('IAM Statement Changes');
  expect(rig.cloudFormation.callsTo('ExecuteChangeSet', { stack: 'Iam' })).toEqual([]);

  expect(summary(await cli('deploy', '--', '--require-approval', 'never'))).toEqual(['Iam succeeded']);
});

test("after a failed create, CDK's delete of the stack is not taken for the deploy; an emptied stack is deleted", async () => {
  synthesize((app) => addQueue(new Stack(app, 'Retry'), 'v1', { Fails: 'Bad delay' }));
  const failed = await cli('deploy');
  expect([failed.code, failed.json()[0].status]).toEqual([1, 'ROLLBACK_COMPLETE']);

  synthesize((app) => addQueue(new Stack(app, 'Retry'), 'v2'));
  const [created] = (await cli('deploy')).json();
  expect(created).toMatchObject({ operation: 'create', verdict: 'succeeded' });
  expect(created.stackId).not.toBe(failed.json()[0].stackId);

  synthesize((app) => new Stack(app, 'Retry'));
  expect((await cli('deploy')).json()).toMatchObject([{ operation: 'delete', verdict: 'succeeded' }]);
});
