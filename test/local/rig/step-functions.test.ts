import { arnOf, lambda, smallCloud, TABLE } from './small-cloud';

const stateMachineArn = 'arn:aws:states:us-east-1:111122223333:stateMachine:machine';
const FUNCTION_ARN = 'arn:aws:lambda:us-east-1:111122223333:function:Test-Function-us-east-1';

const SLEEP = {
  Type: 'Task',
  Resource: 'arn:aws:states:::aws-sdk:dynamodb:putItem.waitForTaskToken',
  Parameters: { TableName: 'things', Item: { pk: { S: 'token' }, token: { 'S.$': '$$.Task.Token' } } },
  TimeoutSecondsPath: '$.seconds',
  Catch: [{ ErrorEquals: ['States.Timeout'], ResultPath: null, Next: 'A' }],
  End: true,
};

function withMachine(state: object, handler = '') {
  const small = smallCloud({
    Table: TABLE,
    Function: lambda(handler),
    Machine: {
      Type: 'AWS::StepFunctions::StateMachine',
      Properties: {
        StateMachineName: 'machine',
        RoleArn: arnOf('Role'),
        DefinitionString: JSON.stringify({ StartAt: 'A', States: { A: state } }),
      },
    },
  });
  const { call, cloud } = small;
  return {
    ...small,
    start: (name = 'run', input = '{"seconds":300}') =>
      call('states', 'StartExecution', { stateMachineArn, name, input }),
    wake: (taskToken: string) => call('states', 'SendTaskSuccess', { taskToken, output: '{}' }),
    token: () => String([...[...cloud.tables.values()][0]!.items.values()][0]!.token!.S),
    execution: () => [...cloud.stepFunctions.executions.values()][0]!,
  };
}

test('starting again succeeds only with the same input, and only while the execution runs', async () => {
  const { start, wake, token, advance, cloud } = withMachine(SLEEP);
  const first = await start();
  await advance(1000);
  expect(await start()).toEqual(first);
  expect((await start('run', '{"seconds": 300}')).error).toBe('ExecutionAlreadyExists');
  await wake(token());
  await advance(0);
  expect((await start()).error).toBe('ExecutionAlreadyExists');
  expect((await start('stack/name')).error).toBe('InvalidName');
  expect(cloud.stepFunctions.executions.size).toBe(1);
});

test("a token lasts as long as the state's input says, and works once", async () => {
  const { start, wake, token, advance, execution } = withMachine(SLEEP);
  await start();
  await advance(0);
  const first = token();
  await advance(299_999);
  expect(token()).toBe(first);
  await advance(1);
  expect((await wake(first)).error).toMatch(/TaskTimedOut|TaskDoesNotExist/);
  expect((await wake('made-up')).error).toBe('InvalidToken');
  expect((await wake(token())).error).toBeUndefined();
  expect((await wake(token())).error).toMatch(/TaskTimedOut|TaskDoesNotExist/);
  await advance(0);
  expect(execution()).toMatchObject({ status: 'SUCCEEDED', transitions: 4 });
});

test('a stopped execution does nothing more, and its token is dead', async () => {
  const { start, wake, token, advance, call, execution, clock } = withMachine(SLEEP);
  const { executionArn } = await start();
  await advance(0);
  await call('states', 'StopExecution', { executionArn });
  await advance(0);
  expect(execution().status).toBe('ABORTED');
  expect(clock.idle).toBe(true);
  expect((await wake(token())).error).toMatch(/TaskTimedOut|TaskDoesNotExist/);
});

test.each([
  [
    'DynamoDb.ConditionalCheckFailedException',
    { ...SLEEP, Parameters: { ...SLEEP.Parameters, ConditionExpression: 'attribute_exists(pk)' } },
  ],
  ['RangeError', { Type: 'Task', Resource: FUNCTION_ARN, End: true }],
])('a task fails with the name %s', async (name, state) => {
  const { start, advance, execution } = withMachine(state, 'exports.handler = () => { throw new RangeError(); }');
  await start();
  await advance(0);
  expect(execution()).toMatchObject({ status: 'FAILED', error: expect.stringMatching(`^${name}:`) });
});

test.each([
  ['256 KiB', { Type: 'Task', Resource: FUNCTION_ARN, End: true }],
  ['25000 history events', { Type: 'Wait', Seconds: 1, Next: 'A' }],
])('an execution fails at the limit of %s, which is a violation', async (limit, state) => {
  const { start, advance, execution, cloud } = withMachine(state, 'exports.handler = () => "x".repeat(256 * 1024)');
  await start();
  await advance(86_400_000);
  expect(execution().status).toBe('FAILED');
  expect(cloud.recorder.violations).toEqual([expect.stringContaining(limit)]);
});
