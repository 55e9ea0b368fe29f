/** What the stand-in reads from a resource's metadata to decide its fate. */
export interface Fate {
  readonly Fails?: string;
  readonly DeleteFails?: string;
  readonly Invalid?: string;
  readonly Replacement?: boolean;
}

/** One queue, and the output `Version`. Templates of different versions differ. */
export function template(version: string, fate: Fate = {}, durationMs?: number): object {
  return {
    ...(durationMs && { Metadata: { StandIn: { DurationMs: durationMs } } }),
    Resources: { Queue: { Type: 'AWS::SQS::Queue', Properties: { QueueName: version }, Metadata: { StandIn: fate } } },
    Outputs: { Version: { Value: version } },
  };
}
