// The fixture is a scan of a table that schema 1 wrote, taken during a deploy. Never regenerate it: later formats add their own.
import { unmarshall } from '@aws-sdk/util-dynamodb';
import { connect, findOutcome, listDeploys, readEvents } from '../../lib/client';
import { scenario } from '../../local/cloudformation';
import dump from '../fixtures/schema-1-table.json';
import { sharedRig } from './shared-rig';

const items = dump.Items.map((item) => unmarshall(item as any));
const stored = (prefix: string) => items.filter(({ sk }) => sk.startsWith(prefix));
const outcomes = (prefix: string) => stored(prefix).map(({ outcome }) => JSON.parse(outcome));
const { rig, play } = sharedRig({ startAt: Date.UTC(2026, 0, 1, 1, 0, 30) });

beforeAll(() => rig().putItems(items));

test('every outcome and event reads back as it was stored', async () => {
  const monitor = await connect(rig().clientConfig());
  const deploys = outcomes('DEPLOY#');
  expect(deploys.map(({ verdict }) => verdict).sort()).toEqual([
    'failed',
    'in_progress',
    'succeeded',
    'succeeded',
    'succeeded',
  ]);

  expect(await listDeploys(monitor, { limit: 100 })).toEqual(expect.arrayContaining(deploys));
  for (const outcome of deploys)
    expect(await findOutcome(monitor, outcome.stackName, { id: outcome.id })).toEqual(outcome);
  for (const outcome of outcomes('TOKEN#'))
    expect(await findOutcome(monitor, outcome.stackName, { token: outcome.token })).toEqual(outcome);
  for (const outcome of outcomes('LATEST')) expect(await findOutcome(monitor, outcome.stackName)).toEqual(outcome);
  const logged = await Promise.all(deploys.map((outcome) => readEvents(monitor, outcome)));
  expect(logged.flat()).toHaveLength(stored('EVENT#').length);
  monitor.close();
});

test('the deploy that was running ends under its id, and finished ones stay as they are', async () => {
  const [running] = outcomes('DEPLOY#').filter(({ verdict }) => verdict === 'in_progress');
  const finished = await rig().outcomes('api');
  const replayed = stored('EVENT#').find(
    ({ event }) => event.status === 'UPDATE_ROLLBACK_COMPLETE' && event.token,
  )!.event;
  rig().push({
    source: 'aws.cloudformation',
    'detail-type': 'CloudFormation Stack Status Change',
    account: '111122223333',
    region: 'us-east-1',
    time: new Date(replayed.at).toISOString(),
    detail: {
      'stack-id': replayed.stackId,
      'client-request-token': replayed.token,
      'status-details': { status: replayed.status },
    },
  } as any);
  await play(scenario('jobs', { startAt: Date.UTC(2026, 0, 1, 1) }).create({ token: 'run-3', duration: 120_000 }));

  expect(await rig().outcomes('jobs')).toMatchObject([{ id: running.id, verdict: 'succeeded' }]);
  expect(await rig().outcomes('api')).toEqual(finished);
});
