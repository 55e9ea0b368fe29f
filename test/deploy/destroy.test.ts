import {
  DeleteStackCommand,
  ExecuteChangeSetCommand,
  UpdateTerminationProtectionCommand,
} from '@aws-sdk/client-cloudformation';
import { template } from './templates';
import { useVirtualWorld, type VirtualWorld } from './virtual-world';

const started = useVirtualWorld();
let world: VirtualWorld;
let cfn: VirtualWorld['rig']['cloudFormation'];
beforeAll(() => {
  world = started();
  cfn = world.rig.cloudFormation;
});

const DELETED = { operation: 'delete', verdict: 'succeeded' };

test('deletes by ARN with a single call', async () => {
  const { stackId } = await world.deploy('plain', template('v1'));
  const mark = cfn.calls.length;
  expect(await world.destroy('plain')).toMatchObject({ ...DELETED, stackId });
  expect(world.ourCalls(mark)).toEqual(['DeleteStack']);
  expect(cfn.callsTo('DeleteStack', { stack: 'plain' })[0]?.params.StackName).toBe(stackId);
});

test('a stack that never was is absent', async () => {
  expect(await world.destroy('never')).toMatchObject({ verdict: 'absent' });
  expect(cfn.callsTo('DeleteStack', { stack: 'never' })).toEqual([]);
});

test('a deleted stack is absent, although stale reads still show it', async () => {
  await world.deploy('twice', template('v1'));
  const asOf = world.rig.clock.now();
  await world.rig.advance(2000);
  await world.destroy('twice');
  cfn.faults.add({ effect: 'stale', asOf });
  expect(await world.destroy('twice')).toMatchObject({ verdict: 'absent' });
});

test('a stale "does not exist" is not believed when the table has the stack', async () => {
  cfn.faults.add({ effect: 'stale', asOf: world.rig.clock.now() - 1, caller: 'ci' });
  await world.deploy('fresh', template('v1'));
  expect(await world.destroy('fresh')).toMatchObject(DELETED);
});

test('a stale "does not exist" is not believed when the table has never seen the stack', async () => {
  cfn.faults.add({ effect: 'stale', asOf: world.rig.clock.now() - 1, caller: 'ci', times: 2 });
  await world.prepare('in-review', template('v1'));
  expect(await world.destroy('in-review')).toMatchObject(DELETED);
});

test('deletes the stack that has the name now, when the table knows only an earlier one', async () => {
  await world.deploy('reborn', template('v1'));
  const hearAgain = world.loseEvents();
  await world.destroy('reborn', { fallbackAfterMs: 1000 });
  const { stackId } = await world.deploy('reborn', template('v2'), { fallbackAfterMs: 1000 });
  hearAgain();
  expect(await world.destroy('reborn', { fallbackAfterMs: 3000 })).toMatchObject({ ...DELETED, stackId });
});

test('termination protection fails at once, and stays on', async () => {
  await world.deploy('guarded', template('v1'));
  await world.tool.send(
    new UpdateTerminationProtectionCommand({ StackName: 'guarded', EnableTerminationProtection: true }),
  );
  const mark = cfn.calls.length;
  await expect(world.destroy('guarded')).rejects.toMatchObject({
    exitCode: 1,
    message: expect.stringContaining('termination protection'),
  });
  expect(world.ourCalls(mark)).toEqual(['DeleteStack']);
});

test('a failed delete names the resources, and a second try has a verdict of its own', async () => {
  await world.deploy('full', template('v1', { DeleteFails: 'It is not empty' }));
  const first = await world.destroy('full');
  const second = await world.destroy('full');
  const failed = {
    verdict: 'failed',
    status: 'DELETE_FAILED',
    causes: [{ logicalId: 'Queue', reason: 'It is not empty' }],
  };
  expect([first, second]).toMatchObject([failed, failed]);
  expect(second.id).not.toBe(first.id);
});

test('a delete that AWS calls off, because an export is in use, has failed', async () => {
  await world.deploy('exporter', { ...template('v1'), Outputs: { Name: { Value: 'x', Export: { Name: 'shared' } } } });
  const queue = { Type: 'AWS::SQS::Queue', Properties: { QueueName: { 'Fn::ImportValue': 'shared' } } };
  await world.deploy('importer', { Resources: { Queue: queue } });
  expect(await world.destroy('exporter')).toMatchObject({ operation: 'delete', verdict: 'failed' });
});

test('waits for a running update, even one that the table does not show yet', async () => {
  await world.deploy('busy', template('v1'));
  world.forThisTest(world.rig.onEvent(() => [1000]));
  await world.tool.send(
    new ExecuteChangeSetCommand({ ChangeSetName: await world.prepare('busy', template('v2', {}, 6000)) }),
  );
  expect(await world.destroy('busy')).toMatchObject(DELETED);
  expect((await world.rig.outcomes('busy')).map(({ verdict }) => verdict)).toEqual([
    'succeeded',
    'succeeded',
    'succeeded',
  ]);
});

test("a cancelled job's rerun follows the delete that is running", async () => {
  await world.deploy('rerun', template('v1', {}, 6000));
  await world.tool.send(new DeleteStackCommand({ StackName: 'rerun', ClientRequestToken: 'cancelled-job' }));
  await world.rig.advance(1000);
  expect(await world.destroy('rerun')).toMatchObject({ ...DELETED, token: 'cancelled-job' });
  expect(cfn.callsTo('DeleteStack', { stack: 'rerun' })).toHaveLength(1);
});

test('two racing jobs both see the stack go, without falling back', async () => {
  await world.deploy('race', template('v1', {}, 4000));
  const results = await world.drive(Promise.all([world.destroyJob('race'), world.destroyJob('race')]));
  expect(results).toMatchObject([DELETED, DELETED]);
  expect(cfn.callsTo('DescribeStackEvents', { stack: 'race', caller: 'ci' })).toEqual([]);
});

test('survives a lost answer', async () => {
  await world.deploy('lost', template('v1'));
  cfn.faults.add({ effect: 'lose-response', action: 'DeleteStack', times: 1 });
  expect(await world.destroy('lost')).toMatchObject(DELETED);
});

test('goes ahead when the monitor is down', async () => {
  await world.deploy('down', template('v1'));
  world.loseEvents();
  expect(await world.destroy('down', { fallbackAfterMs: 2000 })).toMatchObject({ ...DELETED, basis: 'history' });
});
