import { Readable } from 'node:stream';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import type { Clock } from '../../../local/clock/clock';
import {
  type CloudFormationEvent,
  CloudFormationStandIn,
  type Credentials,
  type StandInOptions,
} from '../../../local/cloudformation';

export const START = Date.parse('2026-03-01T10:00:00.250Z');

/** A stand-in on a clock that only `advance` moves, and the real SDK wired to it without a socket. */
export function standIn(options: Partial<StandInOptions> = {}) {
  let now = START;
  const timers = new Set<{ at: number; action: () => void }>();
  const clock: Clock = {
    now: () => now,
    after: (delayMs, action) => {
      const timer = { at: now + delayMs, action };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
  };
  const advance = (ms: number) => {
    const end = now + ms;
    for (let [next] = timers; next && next.at <= end; [next] = timers) {
      timers.delete(next);
      now = next.at;
      next.action();
    }
    now = end;
  };

  const events: CloudFormationEvent[] = [];
  const cfn = new CloudFormationStandIn({ clock, onEvent: (event) => events.push(event), ...options });
  const config = (credentials: Credentials = cfn.credentials(), region = 'us-east-1') => ({
    region,
    credentials,
    endpoint: 'http://localhost',
    maxAttempts: 1,
    requestHandler: {
      handle: async ({ method, path, headers, body }: any) => {
        const answer = cfn.handle({ method, url: path, headers, body: Buffer.from(body ?? '') });
        const stream = Readable.from([Buffer.from(answer.body)]);
        return { response: { statusCode: answer.status, headers: answer.headers, body: stream } };
      },
    },
  });
  const sdk = new CloudFormation(config());
  const describe = async (StackName: string) => (await sdk.describeStacks({ StackName })).Stacks![0]!;
  return { cfn, sdk, config, describe, events, advance };
}
