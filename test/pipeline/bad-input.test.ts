import { toEventBridge } from '../../local/cloudformation';
import { sharedRig } from './shared-rig';

const { rig, stack, play, latest, metric } = sharedRig();

test('unusable events are logged, counted and parked with the reason, and the rest of their batch goes on', async () => {
  const app = stack('good').create({ token: 'run' });
  await rig().advance(app.endsAt - rig().clock.now());
  const events = app.rows.map((row) => ({ ...toEventBridge(row), novelty: { added: 'later' } }));
  for (const event of events) rig().cloudFormation.observe(event);
  const [sample] = events as any[];
  const bodies = [
    'not JSON',
    '[]',
    JSON.stringify({ ...sample, detail: { ...sample.detail, 'status-details': null } }),
    JSON.stringify({ ...sample, time: 'yesterday' }),
    JSON.stringify(sample).replaceAll('111122223333', '444455556666'),
    JSON.stringify(sample).replaceAll('us-east-1', 'eu-west-1'),
  ];
  const Records = [...bodies, ...events.map((event) => JSON.stringify(event))].map((body, index) => ({
    messageId: `m${index}`,
    body,
  }));

  expect(await rig().invoke('ingest', { Records })).toEqual({ batchItemFailures: [] });
  await rig().settle();

  expect((await latest('good')).verdict).toBe('succeeded');
  const reasons = Object.fromEntries(
    rig()
      .deadLetters()
      .map((letter: any) => [letter.body, JSON.stringify(letter.messageAttributes)]),
  );
  const causes = ['not JSON', 'not a JSON object', 'status-details', 'time', 'account 444455556666', 'from eu-west-1'];
  expect(bodies.map((body) => reasons[body])).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  expect(metric('ParkedEvents')).toHaveLength(bodies.length);
  expect(rig().logs.filter(({ text }) => text.includes('Parked an event'))).toHaveLength(bodies.length);
});

const renamed = (app: any, from: string, to: string) =>
  app.rows.map((row: any) =>
    row.PhysicalResourceId === row.StackId && row.ResourceStatus === from ? { ...row, ResourceStatus: to } : row,
  );

test.each([['run'], [undefined]])(
  'an ending that AWS adds later is kept and is not a success (token: %s)',
  async (token) => {
    const name = `novel-${token}`;
    await play(renamed(stack(name).create({ token }), 'CREATE_COMPLETE', 'CREATE_MOSTLY_COMPLETE'));

    expect(await rig().outcomes(name)).toMatchObject([{ verdict: 'unknown', status: 'CREATE_MOSTLY_COMPLETE' }]);
    expect((await latest(name)).warnings.map(({ code }) => code)).toContain('unknown-status');
  },
);

test('a passing status that AWS adds later earns a warning, and a known ending decides', async () => {
  await play(
    renamed(
      stack('passing').create().update({ token: 'run' }),
      'UPDATE_COMPLETE_CLEANUP_IN_PROGRESS',
      'UPDATE_BAKE_IN_PROGRESS',
    ),
  );
  expect(await latest('passing')).toMatchObject({ verdict: 'succeeded', warnings: [{ code: 'unknown-status' }] });
});

test('outputs reach the table and nothing else, and no metric names a stack', async () => {
  await play(stack('private').create({ token: 'run', outputs: { Password: 'correct-horse' } }));

  expect((await latest('private')).outputs).toEqual({ Password: 'correct-horse' });
  expect(JSON.stringify([rig().logs, rig().published])).not.toContain('correct-horse');
  expect(new Set(rig().metrics.flatMap(({ dimensions }) => Object.keys(dimensions)))).toEqual(
    new Set(['service', 'reason', 'verdict']),
  );
  expect(metric('VerdictLatency').length).toBeGreaterThan(0);
});
