// Builders for the core's inputs, and a loop that answers its questions from a script. Times are seconds from T0.
import { noAnswers, UNAVAILABLE } from '../../lib/core/inquiry';
import { planStack } from '../../lib/core/plan';

export const T0 = Date.UTC(2026, 5, 1);
export const arn = (name: string) => `arn:aws:cloudformation:us-east-1:111122223333:stack/${name}/1`;
export const STACK = arn('app');
export const time = (seconds: number) => T0 + Math.round(seconds * 1000);
export const FAILED_TO_UPDATE = 'The following resource(s) failed to update: [Queue].';
export const FAILED_TO_CREATE = 'The following resource(s) failed to create: [Queue].';

/** `UPDATE` is short for `UPDATE_IN_PROGRESS`, and `CLEANUP` for `UPDATE_COMPLETE_CLEANUP_IN_PROGRESS`. */
function spelled(status: string) {
  if (/_(COMPLETE|FAILED)$/.test(status)) return status;
  return `${status.replace(/^CLEANUP$/, 'UPDATE_COMPLETE_CLEANUP')}_IN_PROGRESS`;
}

/** A history row. */
export const row = (seconds: number, status: string, more: object = {}): any => ({
  stackId: STACK,
  at: time(seconds),
  status: spelled(status),
  ...more,
});
/** A pushed event that arrived on time. */
export const event = (seconds: number, status: string, more: object = {}) =>
  row(Math.floor(seconds), status, { receivedAt: time(seconds), ...more });
export const of = (logicalId: string, reason?: string, more: object = {}) => ({
  resource: { logicalId, type: 'AWS::SQS::Queue' },
  reason,
  ...more,
});
export const nested = (logicalId: string, stackId: string, reason?: string) => ({
  resource: { logicalId, type: 'AWS::CloudFormation::Stack', physicalId: stackId },
  reason,
});
export const withToken = (token: string, events: any[]) => events.map((item) => ({ ...item, token }));

export const read = (status: string, stampSeconds: number, more: object = {}): any => ({
  status: spelled(status),
  takenAt: time(stampSeconds),
  createdAt: time(-9000),
  updatedAt: time(stampSeconds),
  lastOperations: [],
  outputs: { Url: 'read' },
  express: false,
  ...more,
});

export interface World {
  stackId?: string;
  parentId?: string;
  events: any[];
  /** Without these, the call fails. */
  read?: any;
  history?: any[];
  histories?: Record<string, any[]>;
  logs?: Record<string, any[]>;
  spans?: any[];
  rootIsWatched?: boolean;
}

/** One stack's waiter, which keeps its records from look to look. */
export class Waiter {
  records = new Map<string, any>();
  calls: string[] = [];
  plan: any = { memo: {} };

  constructor(public world: World) {}

  get outcomes() {
    return [...this.records.values()]
      .filter((record) => !record.withdrawn)
      .map((record) => record.outcome)
      .sort((a, b) => a.id.localeCompare(b.id));
  }

  get summary() {
    return this.outcomes.map(({ operation, verdict }) => `${operation} ${verdict}`);
  }

  lookAt(seconds: number) {
    const {
      stackId = STACK,
      parentId,
      events,
      read,
      history,
      histories,
      logs,
      spans = [],
      rootIsWatched = true,
    } = this.world;
    const arrived = events.filter((item) => item.receivedAt <= time(seconds));
    const file = {
      stackId,
      parentId,
      since: time(-60),
      events: arrived,
      records: [...this.records.values()],
      memo: this.plan.memo,
    };
    const answers = noAnswers();
    do {
      this.plan = planStack(file, answers, time(seconds), 0.5);
      for (const need of this.plan.needs) {
        const rows = need.stackId === stackId ? history : histories?.[need.stackId];
        if (need.kind === 'read') answers.read = read ?? UNAVAILABLE;
        if (need.kind === 'history') answers.histories.set(need.stackId, rows ? { rows, whole: true } : UNAVAILABLE);
        if (need.kind === 'log') answers.logs.set(need.stackId, logs?.[need.stackId] ?? []);
        if (need.kind === 'ancestry') answers.ancestry = { spans, rootIsWatched };
        if (need.reason) this.calls.push(need.kind);
      }
    } while (this.plan.needs.length > 0);
    for (const record of this.plan.changes) this.records.set(record.outcome.id, record);
    return this;
  }

  /** Looks at `from`, then whenever it asks to, up to `to`. */
  run(from: number, to: number, onLook?: (seconds: number) => void) {
    for (let at = from; at <= to; at = (this.plan.dueAt - T0) / 1000) {
      this.lookAt(at);
      onLook?.(at);
    }
    return this;
  }
}
