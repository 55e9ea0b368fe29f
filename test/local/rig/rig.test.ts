import {
  DescribeTableCommand,
  DescribeTimeToLiveCommand,
  DynamoDBClient,
  GetItemCommand,
} from '@aws-sdk/client-dynamodb';
import { METRICS } from '../../../lib/names';
import { scenario } from '../../../local/cloudformation';
import { type Fault, type Identity, type Rig, startRig } from '../../../local/rig';
import type { Template } from '../../../local/template/template';

function deployOn(rig: Rig, name: string) {
  const stack = scenario(name, { startAt: rig.clock.now() }).create({ token: 'run-1', duration: 30_000 });
  rig.cloudFormation.play(stack);
  return stack;
}

const verdicts = async (rig: Rig, name: string) => (await rig.outcomes(name)).map(({ verdict }) => verdict);

describe('with the synthesized monitor', () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await startRig();
  });
  afterAll(() => rig.stop());

  test('a deploy runs through every part, and is traced and counted', async () => {
    deployOn(rig, 'plain');
    await rig.settle();
    expect(await verdicts(rig, 'plain')).toEqual(['succeeded']);
    expect(rig.executions().map(({ status }) => status)).toEqual(['SUCCEEDED']);
    expect(rig.published.at(-1)?.detail).toMatchObject({ stackName: 'plain', verdict: 'succeeded' });
    expect(rig.calls.filter(({ service }) => service === 'cloudformation')).toMatchObject([
      { caller: 'reconcile', action: 'DescribeStacks', stackName: 'plain' },
    ]);
    expect(rig.metrics.filter(({ name }) => name === METRICS.outcomes)).toMatchObject([
      { value: 1, dimensions: { verdict: 'succeeded' } },
    ]);
    expect(rig.usage().stateTransitions).toBe(rig.executions()[0]?.transitions);
  });

  test.each<[NonNullable<Fault['when']>, number]>([
    ['before', 0],
    ['after', 1],
  ])('a handler killed %s its first write has made %i, and makes no further call', async (when, writes) => {
    const stored = async () => (await rig.items()).filter(({ pk }) => pk.includes(`killed-${when}`)).length;
    const dropAll = rig.onEvent(({ detail }) => (detail['logical-resource-id'] ? [] : undefined));
    const off = rig.onCall(({ caller }) => (caller === 'ingest' ? { kill: true, when } : undefined));
    const earlier = rig.calls.length;
    deployOn(rig, `killed-${when}`);
    await rig.advance(1000);
    off();
    dropAll();
    expect(await stored()).toBe(writes);
    expect(rig.calls.slice(earlier).filter(({ caller }) => caller === 'ingest')).toMatchObject([{ error: 'Killed' }]);
    await rig.settle();
  });

  test.each<[Fault, string | undefined]>([
    [{ error: 'throttle' }, 'ThrottlingException'],
    [{ error: 'network' }, 'ECONNRESET'],
    [{ delayMs: 15_000 }, undefined],
  ])("the handler's own SDK retries after %j", async (fault, error) => {
    const faults = [fault];
    const earlier = rig.calls.length;
    const off = rig.onCall(({ caller, action }) =>
      caller === 'sweep' && action === 'Query' ? faults.pop() : undefined,
    );
    await rig.invoke('sweep');
    off();
    const queries = rig.calls.slice(earlier).filter(({ action }) => action === 'Query');
    expect(queries.map((query) => query.error)).toEqual([error, undefined]);
    expect(queries[0]?.invocation).toBe(queries[1]?.invocation);
    await rig.settle();
  });

  test('settling waits for the sweep to replace an aborted waiter', async () => {
    const { stackId, endsAt } = deployOn(rig, 'aborted');
    await rig.advance(endsAt - rig.clock.now() - 1);
    const dropAll = rig.onEvent(() => []);
    expect(rig.abortWaiter(stackId)).toBe(true);
    await rig.settle();
    dropAll();
    expect(await verdicts(rig, 'aborted')).toEqual(['succeeded']);
  });

  test('after half a year of quiet, the last sweep is fresh', async () => {
    await rig.advance(180 * 86_400_000);
    const { sweptAt } = (await rig.items()).find(({ pk }) => pk === 'MONITOR')!;
    expect(rig.clock.now() - Date.parse(sweptAt)).toBeLessThanOrEqual(60_000);
  });

  test.each<[Identity, string]>([
    [{}, 'found'],
    [{ access: { allow: ['dynamodb:Get*'] } }, 'found'],
    [{ region: 'eu-west-1' }, 'ResourceNotFoundException'],
    [{ account: '444455556666' }, 'ResourceNotFoundException'],
    [{ access: 'denied' }, 'AccessDeniedException'],
    [{ access: { roleArn: 'arn:aws:iam::111122223333:role/deployer' } }, 'AccessDeniedException'],
    [{ access: 'expired' }, 'ExpiredTokenException'],
  ])('an outside read as %j: %s', async (identity, expected) => {
    const read = new GetItemCommand({ TableName: rig.tableName, Key: { pk: { S: 'MONITOR' }, sk: { S: 'STATUS' } } });
    const result = new DynamoDBClient(rig.clientConfig(identity)).send(read);
    expect(await result.then(({ Item }) => Item && 'found').catch(({ name }) => name)).toBe(expected);
  });

  test("responses carry the rig's time, and the table its account and expiry", async () => {
    const client = new DynamoDBClient(rig.clientConfig());
    const { Table } = await client.send(new DescribeTableCommand({ TableName: rig.tableName }));
    expect(Table?.TableArn).toBe('arn:aws:dynamodb:us-east-1:111122223333:table/cfn-verdict');
    const ttl = await client.send(new DescribeTimeToLiveCommand({ TableName: rig.tableName }));
    expect(ttl.TimeToLiveDescription).toEqual({ AttributeName: 'expiresAt', TimeToLiveStatus: 'ENABLED' });
    expect(client.config.systemClockOffset + Date.now()).toBeCloseTo(rig.clock.now(), -5);
  });
});

test('on the real clock, a client whose own is ten minutes off is refused until it corrects itself', async () => {
  const rig = await startRig({ clock: 'real', startAt: Date.now() + 600_000 });
  await new DynamoDBClient(rig.clientConfig()).send(new DescribeTableCommand({ TableName: rig.tableName }));
  await rig.stop();
  const errors = rig.calls.filter(({ caller }) => caller === 'outside').map(({ error }) => error);
  expect(errors).toEqual(['InvalidSignatureException', undefined]);
});

test("an event reaches its own account's monitor, from a watched region only", async () => {
  const other = '444455556666';
  // The context of the CLI's tests, so that one synthesis serves both.
  const context = { regions: ['eu-west-1'], exclude: ['sandbox-*'], readerAccounts: ['111122223333'] };
  const rig = await startRig({ context, otherAccounts: [other] });
  for (const place of [{ region: 'eu-west-1' }, { region: 'eu-north-1' }, { account: other }]) {
    rig.cloudFormation.play(scenario('api', { startAt: rig.clock.now(), ...place }).create({}));
  }
  await rig.settle();
  await rig.stop();
  expect(await rig.outcomes()).toMatchObject([{ region: 'eu-west-1', verdict: 'succeeded' }]);
  expect(await rig.outcomes('api', other)).toMatchObject([{ account: other, verdict: 'succeeded' }]);
});

describe('with a flaw in the template', () => {
  const replacing = (text: string, replacement: string) => (template: Template) =>
    void Object.assign(template, JSON.parse(JSON.stringify(template).replaceAll(text, replacement)));

  test.each([
    ['"cloudformation:DescribeStacks"', '"cloudformation:ListStacks"', /reconcile: .* cloudformation:DescribeStacks/],
    [':stack/*', ':stack/other/*', /reconcile: .* on resource: \S+:stack\/api\//],
    ['"lambda:InvokeFunction","Effect"', '"lambda:GetFunction","Effect"', /waiter: .* lambda:InvokeFunction/],
    [':rule/cfn-verdict-events', ':rule/other', /queue's policy does not allow it/],
  ])('%s changed to %s fails the run', async (text, replacement, message) => {
    const rig = await startRig({ editTemplate: replacing(text, replacement) });
    deployOn(rig, 'api');
    await expect(rig.settle()).rejects.toThrow(message);
    await expect(rig.stop()).rejects.toThrow(message);
  });

  test('a schedule that may not invoke its function fails the start', async () => {
    const editTemplate = ({ Resources }: Template) => {
      for (const [id, { Type }] of Object.entries(Resources))
        if (Type === 'AWS::Lambda::Permission') delete Resources[id];
    };
    await expect(startRig({ editTemplate })).rejects.toThrow('has no permission');
  });
});
