import { scenario, seededRandom } from '../../local/cloudformation';
import { startRig } from '../../local/rig';
import type { Measure } from '../settings';
import { drawLengths } from '../statistics';

/** The monitor's work for each deploy. */
export interface ScaleFigures {
  readonly deploys: number;
  /** Deploys without exactly one `succeeded` outcome, with its outputs. */
  readonly lost: number;
  readonly cloudFormationReads: number;
  readonly readUnits: number;
  readonly writeUnits: number;
  readonly transitions: number;
}

/** They start within a second and end over two minutes. */
const LENGTHS_MS = [60_000, 180_000] as const;

export const measureScale: Measure<ScaleFigures[]> =
  ({ sizes, seed }) =>
  async () => [await burst(sizes.scale[0], seed), await burst(sizes.scale[1], seed)];

/** Only counts are taken, so the clock is virtual. */
async function burst(deploys: number, seed: number): Promise<ScaleFigures> {
  const rig = await startRig({ seed });
  try {
    const random = seededRandom(seed + 3);
    const before = rig.usage();
    rig.cloudFormation.faults.limitRates();
    const names = drawLengths(deploys, LENGTHS_MS, random).map((duration, index) => {
      const name = `stack-${index}`;
      const step = { token: name, duration, resources: ['A', 'B', 'C'], outputs: { Name: name } };
      rig.cloudFormation.play(scenario(name, { startAt: rig.clock.now() + Math.round(random() * 1000) }).create(step));
      return name;
    });
    await rig.settle();
    const after = rig.usage();
    const outcomes = await rig.outcomes();
    const isLost = (name: string): boolean => {
      const [outcome, ...others] = outcomes.filter(({ stackName }) => stackName === name);
      return outcome?.verdict !== 'succeeded' || outcome.outputs?.Name !== name || others.length > 0;
    };
    return {
      deploys,
      lost: names.filter(isLost).length,
      cloudFormationReads: rig.cloudFormation.callsTo().length / deploys,
      readUnits: (after.readUnits - before.readUnits) / deploys,
      writeUnits: (after.writeUnits - before.writeUnits) / deploys,
      transitions: (after.stateTransitions - before.stateTransitions) / deploys,
    };
  } finally {
    await rig.stop();
  }
}
