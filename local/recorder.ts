import type { AwsCall } from './aws/call';
import { parseJson } from './aws/wire';
import type { Clock } from './clock/clock';

export interface CallRecord extends Pick<AwsCall, 'at' | 'caller' | 'invocation' | 'service' | 'action'> {
  endedAt?: number;
  error?: string;
  /** When the request names a stack. */
  readonly stackName?: string;
}

export interface LogLine {
  readonly at: number;
  readonly caller: string;
  readonly text: string;
}

export interface MetricPoint {
  readonly at: number;
  readonly name: string;
  readonly value: number;
  readonly dimensions: Readonly<Record<string, string>>;
}

/** An invocation that threw, timed out or was killed. */
export interface Failure {
  readonly at: number;
  readonly caller: string;
  readonly error: string;
}

/** What AWS would bill for. */
export interface Usage {
  /** By `service:Action`. */
  requests: Record<string, number>;
  readUnits: number;
  /** Indexes and failed conditions included. */
  writeUnits: number;
  stateTransitions: number;
  /** By function. */
  invocations: Record<string, number>;
  gbSeconds: number;
  logBytes: number;
  /** Sends, and the receives and deletes of Lambda's pollers, less their empty receives. */
  sqsRequests: number;
  /** Put by the monitor, or forwarded from another region. */
  customEvents: number;
}

interface EmbeddedMetrics {
  readonly _aws?: { CloudWatchMetrics: { Dimensions: string[][]; Metrics: { Name: string }[] }[] };
  readonly [name: string]: unknown;
}

/** Everything that a rig has seen happen. */
export class Recorder {
  readonly calls: CallRecord[] = [];
  readonly logs: LogLine[] = [];
  readonly metrics: MetricPoint[] = [];
  readonly failures: Failure[] = [];
  readonly violations: string[] = [];
  readonly usage: Usage = {
    requests: {},
    readUnits: 0,
    writeUnits: 0,
    stateTransitions: 0,
    invocations: {},
    gbSeconds: 0,
    logBytes: 0,
    sqsRequests: 0,
    customEvents: 0,
  };

  constructor(private readonly clock: Clock) {}

  recordCall({ at, caller, invocation, service, action, input }: AwsCall): CallRecord {
    const record: CallRecord = { at, caller, invocation, service, action, stackName: stackNameIn(input) };
    this.calls.push(record);
    increment(this.usage.requests, `${service}:${action}`);
    return record;
  }

  recordInvocation(caller: string, gbSeconds: number, error?: string): void {
    increment(this.usage.invocations, caller);
    this.usage.gbSeconds += gbSeconds;
    if (error) this.failures.push({ at: this.clock.now(), caller, error });
  }

  recordLog(caller: string, text: string): void {
    const at = this.clock.now();
    this.logs.push({ at, caller, text });
    this.usage.logBytes += Buffer.byteLength(text);
    const line = text.includes('"_aws"') ? (parseJson(text) as EmbeddedMetrics | undefined) : undefined;
    for (const { Dimensions, Metrics } of line?._aws?.CloudWatchMetrics ?? []) {
      const dimensions = Object.fromEntries(Dimensions.flat().map((name) => [name, String(line?.[name])]));
      for (const { Name: name } of Metrics) {
        for (const value of [line?.[name]].flat()) this.metrics.push({ at, name, value: Number(value), dimensions });
      }
    }
  }
}

function increment(counts: Record<string, number>, name: string): void {
  counts[name] = (counts[name] ?? 0) + 1;
}

function stackNameIn(input: Record<string, unknown>): string | undefined {
  const { StackName, Key, Item, ExpressionAttributeValues, Payload, Entries } = input;
  if (typeof StackName === 'string' && !StackName.startsWith('arn:')) return StackName;
  const key = Key ?? (Item as { pk?: unknown } | undefined)?.pk;
  const text = JSON.stringify(StackName ?? key ?? ExpressionAttributeValues ?? Payload ?? Entries ?? input.input ?? '');
  return /(?::stack\/|NAME#[\w-]+#)([\w-]+)/.exec(text)?.[1];
}
