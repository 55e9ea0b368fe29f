// One operation's outcome from reads alone, for a caller whose monitor is down.
import { recordedOperations } from './history';
import type { Answers, Need } from './inquiry';
import { Inquiry, UNAVAILABLE } from './inquiry';
import { judge } from './judge';
import { lastMark, tokenOf } from './operation';
import type { OperationRecord } from './record';
import { revise } from './revise';

export interface DirectQuery {
  readonly stackId: string;
  readonly token: string;
  /** A time at or before the operation's start. */
  readonly since: number;
  readonly record?: OperationRecord;
}

export interface DirectPlan {
  readonly needs: readonly Need[];
  readonly record?: OperationRecord;
  /** The history was read, and has no operation with this token. */
  readonly absent?: boolean;
}

export function planDirectly(
  { stackId, token, since, record }: DirectQuery,
  answers: Readonly<Answers>,
  now: number,
): DirectPlan {
  const inquiry = new Inquiry(answers, false);
  const history = inquiry.history(stackId, record?.anchor.at ?? since, 'gap');
  if (!history || history === UNAVAILABLE) return { needs: inquiry.needs, record };
  const operations = recordedOperations(history);
  const index = operations.findLastIndex((operation) => tokenOf(operation) === token);
  const operation = operations[index];
  if (!operation) return { needs: [], record, absent: !record };

  const next = operations[index + 1];
  const judgement = judge({
    ...{ operation, record, inquiry, now, next },
    previous: operations[index - 1],
    events: [],
    horizon: lastMark(operation),
    superseded: next !== undefined,
    retrying: false,
    historyFailingSince: now,
    // The caller reads on a timer of its own, so there is never a silence to break.
    silenceCheckedAt: now,
  });
  return { needs: inquiry.needs, record: revise(operation, record, judgement, now) ?? record };
}
