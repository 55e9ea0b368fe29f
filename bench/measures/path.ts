import { tokenKey } from '../../lib/store/keys';
import { type PlayedOperation, scenario } from '../../local/cloudformation';
import { type Rig, startRig } from '../../local/rig';
import type { Measure } from '../settings';

export interface PathFigures {
  readonly operation: string;
  /** One entry for each round of calls between the last event's arrival and a verdict that CI can read. */
  readonly rounds: string[];
}

/** On a virtual clock every call takes this long and nothing else takes any time, so time counts rounds of calls. */
const CALL_MS = 10;

export const measurePath: Measure<PathFigures[]> =
  ({ seed }) =>
  async () => {
    const rig = await startRig({ seed });
    try {
      rig.onCall(() => ({ delayMs: CALL_MS }));
      // Off the minute, so that no sweep falls on an operation's end.
      const life = scenario('api', { startAt: rig.clock.now() + 1234 })
        .create({ token: 'create', outputs: { Version: '1' } })
        .update({ token: 'update', cleanup: 5000, outputs: { Version: '2' } })
        .delete({ token: 'delete' });
      rig.cloudFormation.play(life);
      const figures: PathFigures[] = [];
      for (const operation of life.operations) figures.push(await trace(rig, operation));
      return figures;
    } finally {
      await rig.stop();
    }
  };

async function trace(rig: Rig, { kind, token, endedAt }: PlayedOperation): Promise<PathFigures> {
  const polled = tokenKey(rig.region, 'api', token ?? '');
  const isReadable = async (): Promise<boolean> =>
    (await rig.items()).some(({ sk, outcome }) => sk === polled.sk && JSON.parse(outcome).verdict === 'succeeded');
  await rig.until(isReadable);
  const rounds = new Map<number, string[]>();
  for (const { at, caller, service, action } of rig.calls) {
    if (at < endedAt || at >= rig.clock.now()) continue;
    rounds.set(at, [...(rounds.get(at) ?? []), `${caller} ${service}:${action}`]);
  }
  return { operation: kind, rounds: [...rounds.values()].map((calls) => calls.join(' + ')) };
}
