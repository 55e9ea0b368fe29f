import { randomUUID } from 'node:crypto';
import { nameOrArn, type Place, placeOf } from '../aws/arn';
import { jsonService, type Service } from '../aws/call';
import { allows } from '../aws/policy';
import { AwsError, isRecord, MAX_PAYLOAD_BYTES, NotModelled, parseJson } from '../aws/wire';
import type { Cloud } from '../cloud';
import type { Matcher } from './pattern';

export interface Envelope<Detail = Record<string, unknown>> extends Place {
  readonly version: string;
  readonly id: string;
  readonly source: string;
  readonly 'detail-type': string;
  readonly time: string;
  readonly resources: readonly string[];
  readonly detail: Detail;
}

export interface Target {
  readonly Arn: string;
  readonly RoleArn?: string;
  readonly DeadLetterConfig?: { readonly Arn: string };
}

export interface Rule {
  readonly arn: string;
  readonly targets: readonly Target[];
}

interface Entry {
  readonly EventBusName?: string;
  readonly Source?: string;
  readonly DetailType?: string;
  readonly Detail?: string;
  readonly Resources?: string[];
}

export const busArn = (place: Place, name = 'default'): string => nameOrArn(name, place, 'events', 'event-bus/');

export class EventBridge {
  /** What was put with PutEvents. */
  readonly published: Envelope[] = [];
  private readonly buses = new Map<string, (Rule & { readonly matches: Matcher })[]>();

  constructor(private readonly cloud: Cloud) {}

  addBus(arn: string): void {
    if (!this.buses.has(arn)) this.buses.set(arn, []);
  }

  addRule(bus: string, rule: Rule, matches: Matcher): void {
    const rules = this.buses.get(bus);
    if (!rules) throw new NotModelled(`a rule on ${bus}, which no template defines`);
    rules.push({ ...rule, matches });
  }

  put(bus: string, event: object, forwarded = false): void {
    for (const rule of this.buses.get(bus) ?? []) {
      if (rule.matches(event)) this.trigger(rule, event, forwarded);
    }
  }

  /** What cannot be delivered goes to the target's dead-letter queue, and counts as a violation. */
  trigger(rule: Rule, event: object, forwarded = false): void {
    for (const target of rule.targets) {
      const problem = this.deliver(rule, target, event, forwarded);
      if (!problem) continue;
      this.cloud.recorder.violations.push(`${rule.arn} cannot deliver to ${target.Arn}: ${problem}`);
      if (target.DeadLetterConfig) this.deliver(rule, target.DeadLetterConfig, event, forwarded);
    }
  }

  envelope(place: Place, fields: Pick<Envelope, 'source' | 'detail-type' | 'resources' | 'detail'>): Envelope {
    const time = new Date(this.cloud.clock.now()).toISOString().replace(/\.\d+/, '');
    return { version: '0', id: randomUUID(), account: place.account, region: place.region, time, ...fields };
  }

  service(): Service {
    return jsonService<{ PutEvents: { Entries: Entry[] } }>({
      PutEvents: {
        accepts: ['Entries'],
        needs: (call) =>
          call.input.Entries.map(({ EventBusName, Source = '' }) => ({
            resource: busArn(call, EventBusName),
            context: { 'events:source': Source },
          })),
        run: (call) => {
          const { Entries: entries } = call.input;
          const text = entries.flatMap((entry) => [entry.Source, entry.DetailType, entry.Detail, entry.Resources]);
          if (entries.length < 1 || entries.length > 10 || Buffer.byteLength(text.join('')) > MAX_PAYLOAD_BYTES) {
            throw new AwsError('ValidationException', 'PutEvents takes 1 to 10 entries, of 256 KiB in all.');
          }
          const Entries = entries.map((entry) => this.putEntry(call, entry));
          return { FailedEntryCount: Entries.filter(({ ErrorCode }) => ErrorCode).length, Entries };
        },
      },
    });
  }

  private putEntry(place: Place, entry: Entry): { EventId?: string; ErrorCode?: string } {
    const { Source: source, DetailType: detailType, Resources: resources = [] } = entry;
    const detail = parseJson(entry.Detail ?? '');
    if (!source || !detailType) return { ErrorCode: 'InvalidArgument' };
    if (!isRecord(detail)) return { ErrorCode: 'MalformedDetail' };
    if (source.startsWith('aws.')) return { ErrorCode: 'NotAuthorizedForSourceException' };
    const bus = busArn(place, entry.EventBusName);
    // AWS would answer 200 and drop the event.
    if (!this.buses.has(bus)) throw new NotModelled(`PutEvents on ${bus}, which no template defines`);
    const event = this.envelope(place, { source, 'detail-type': detailType, resources, detail });
    this.cloud.recorder.usage.customEvents++;
    this.published.push(event);
    this.put(bus, event);
    return { EventId: event.id };
  }

  /** Returns what went wrong. */
  private deliver(rule: Rule, { Arn: arn, RoleArn }: Target, event: object, forwarded: boolean): string | undefined {
    const { queues, functions, roles, recorder } = this.cloud;
    const queue = queues.get(arn);
    const lambda = functions.get(arn);
    const rolePolicy = roles.get(RoleArn ?? '')?.policy ?? [];
    if (queue) {
      const context = { 'aws:sourcearn': rule.arn, 'aws:sourceaccount': placeOf(rule.arn).account };
      const request = { action: 'sqs:SendMessage', resource: arn, principals: ['events.amazonaws.com'], context };
      if (!allows([...queue.policy, ...rolePolicy], request)) return "the queue's policy does not allow it";
      try {
        queue.send(JSON.stringify(event));
      } catch (error) {
        return String(error);
      }
    } else if (lambda) {
      if (!lambda.invokers.has(rule.arn)) return 'the function has no permission for it';
      lambda.invokeAsync(event);
    } else if (this.buses.has(arn)) {
      if (!allows(rolePolicy, { action: 'events:PutEvents', resource: arn })) return 'its role does not allow it';
      if (forwarded) return 'an event is forwarded only once';
      recorder.usage.customEvents++;
      this.put(arn, { ...event, id: randomUUID() }, true);
    } else {
      return 'no template defines it';
    }
    return undefined;
  }
}
