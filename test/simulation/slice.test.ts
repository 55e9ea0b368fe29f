// A quick slice of `npm run soak`.
import { simulate } from './simulate';

test.each([1, 2, 3])('the core says nothing untrue under faults (seed %i)', async (seed) => {
  expect(await simulate('core', seed, 100)).toMatchObject({ cases: 100, failures: [] });
});

test('the whole pipeline says nothing untrue under faults', async () => {
  expect(await simulate('pipeline', 1, 6)).toMatchObject({ cases: 6, failures: [] });
});
