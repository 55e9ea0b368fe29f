import { sharedRig } from './shared-rig';

// The rig refuses an item over 400 KB and a payload over 256 KiB, as AWS does.
const { rig, stack, play, latest } = sharedRig();
const many = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, index) => make(index));

test('of many long causes the first is kept, and the cut is stated', async () => {
  await play(
    stack('wordy').create({
      token: 'run',
      resources: many(12, (index) => ({ id: `Queue${100 + index}`, fails: `${index} ${'"é'.repeat(4000)}` })),
    }),
  );

  const { causes, warnings } = await latest('wordy');
  expect(causes[0]!.logicalId).toBe('Queue100');
  expect(warnings).toEqual([{ code: 'truncated', message: expect.stringContaining(`${causes.length} of 12 causes`) }]);
});

test('200 outputs of 1,024 characters are all kept', async () => {
  const outputs = Object.fromEntries(many(200, (index) => [`Output${index}`, 'x'.repeat(1024)]));
  await play(stack('outputs').create({ token: 'run', outputs }));
  expect((await latest('outputs')).outputs).toEqual(outputs);
});

test('outputs too large for an item are all withheld, with the reason', async () => {
  await play(
    stack('huge').create({
      token: 'run',
      outputs: Object.fromEntries(many(200, (index) => [`Output${index}`, 'x'.repeat(4096)])),
    }),
  );

  const outcome = await latest('huge');
  expect(outcome).toMatchObject({
    verdict: 'succeeded',
    outputsState: 'unavailable',
    warnings: [{ code: 'outputs-too-large' }],
  });
  expect(outcome.outputs).toBeUndefined();
  expect(rig().failures).toEqual([]);
});
