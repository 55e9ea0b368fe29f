import { setTimeout as pause } from 'node:timers/promises';
import fc from 'fast-check';
import { VirtualClock } from '../../../local/clock/rig-clock';
import { Schedule } from '../../../local/events/schedule';

const MINUTE = 60_000;

async function runTo(clock: VirtualClock, deadline: number) {
  while (await clock.step(deadline));
}

test('timers run by due time and then in the order set, and cancelled ones never', async () => {
  const timers = fc.array(fc.record({ delay: fc.nat(20), cancelled: fc.boolean() }), { maxLength: 60, size: 'max' });
  const property = fc.asyncProperty(timers, async (plan) => {
    const clock = new VirtualClock(0);
    const ran: number[][] = [];
    const cancels = plan.map(({ delay }, index) => clock.after(delay, () => ran.push([clock.now(), index])));
    for (const [index, { cancelled }] of plan.entries()) if (cancelled) cancels[index]!();
    await runTo(clock, 20);
    const expected = plan.flatMap(({ delay, cancelled }, index) => (cancelled ? [] : [[delay, index]]));
    expect(ran).toEqual(expected.sort((a, b) => a[0]! - b[0]!));
    expect(clock.idle).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('virtual time stands still while I/O is in flight', async () => {
  const clock = new VirtualClock(0);
  const seen: number[] = [];
  clock.after(1, async () => {
    await clock.hold(pause(5));
    await clock.hold(pause(5));
    seen.push(clock.now());
  });
  clock.after(2, () => seen.push(clock.now()));
  await runTo(clock, 10);
  expect(seen).toEqual([1, 2]);
});

test('a schedule keeps its rate after activity, thins out over quiet months, and recovers at once', async () => {
  const clock = new VirtualClock(0);
  const ticks: number[] = [];
  const schedule = new Schedule('rate(1 minute)', clock, () => ticks.push(clock.now() / MINUTE));
  schedule.start();
  await runTo(clock, 500_000 * MINUTE);
  expect(ticks.slice(0, 9)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8]);
  expect(ticks.length).toBeLessThan(100);

  schedule.stir();
  await runTo(clock, 500_002 * MINUTE);
  expect(ticks.slice(-3)).toEqual([500_000, 500_001, 500_002]);
});
