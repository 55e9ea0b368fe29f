// One look at a stack: from everything known about it to the outcomes to write and the time to look again.
import { strayEvents } from './doubts';
import { fullestOf, recordedOperations } from './history';
import type { Answers, Need } from './inquiry';
import { Inquiry, UNAVAILABLE } from './inquiry';
import { judge } from './judge';
import type { Judgement } from './judgement';
import { ASKING, lastHeard } from './judgement';
import type { Ownership } from './nesting';
import { ownershipOfNested, ownershipOfStranger } from './nesting';
import type { Mark, Operation } from './operation';
import { endOf, lastMark, startOf, tokenOf } from './operation';
import { findOperations } from './operations';
import type { Outcome } from './outcome';
import { isFinal } from './outcome';
import type { Memo } from './pacing';
import { currentBackOff, nextBackOff } from './pacing';
import type { OperationRecord } from './record';
import { operationHolding } from './record';
import { revise, withdraw } from './revise';
import type { StackEvent } from './stack-event';
import { CLOCK_SLACK, earliest, GIVE_UP, SECOND, startOfSecond } from './time';

export interface StackFile {
  readonly stackId: string;
  readonly parentId?: string;
  /** Everything before this time has been dealt with. */
  readonly since: number;
  /** Both reach back to the start of the last operation before `since`. */
  readonly events: readonly StackEvent[];
  readonly records: readonly OperationRecord[];
  readonly memo: Memo;
}

export interface Plan {
  /** When there are any, fetch them and plan again: the rest of this plan is void. */
  readonly needs: readonly Need[];
  /** Oldest first. */
  readonly changes: readonly OperationRecord[];
  /** The ids among them whose outcome has a new revision. */
  readonly revised: readonly string[];
  /** The outcomes among them that have just reached a verdict. */
  readonly verdicts: readonly Outcome[];
  readonly memo: Memo;
  /** Undefined when there is nothing left to wait for. */
  readonly dueAt?: number;
  /** The next look may start from here. */
  readonly settledBefore: number;
  readonly parentId?: string;
  readonly parentStart?: Mark;
  readonly staleRead: boolean;
  /** Events were given up on without an outcome. */
  readonly abandoned: boolean;
}

interface Look extends StackFile {
  readonly inquiry: Inquiry;
  readonly now: number;
  readonly retrying: boolean;
}

interface Ruling {
  readonly judgement: Judgement;
  /** The earliest time that it concerns. */
  readonly from: number;
  readonly change?: OperationRecord;
}

/** Resource events usually get ahead of their stack's first status by moments only. */
const STRAY_HOLD = 10 * SECOND;

const isDecided = ({ outcome }: OperationRecord): boolean => isFinal(outcome.verdict);

function withdrawal(record: OperationRecord): Ruling[] {
  return record.withdrawn ? [] : [{ judgement: { settled: true }, from: record.anchor.at, change: withdraw(record) }];
}

function ownershipOf({ stackId, parentId, events, records, since, memo, inquiry, now }: Look): Ownership {
  const shown = records.filter((record) => !record.withdrawn);
  if (!parentId)
    return memo.isRoot || shown.length > 0 ? { own: events } : ownershipOfStranger(stackId, events, inquiry, now);
  const wasDecided = ({ at, token }: StackEvent): boolean =>
    shown.some(
      ({ outcome }) =>
        outcome.endedAt &&
        token === outcome.token &&
        at >= startOfSecond(Date.parse(outcome.startedAt)) &&
        at <= Date.parse(outcome.endedAt),
    );
  return ownershipOfNested({ parentId, events, since, isDecided: wasDecided }, inquiry, now);
}

function operationsOf({ stackId, records, inquiry }: Look, own: readonly StackEvent[]): Operation[] {
  const history = inquiry.knownHistory(stackId);
  const recorded = [
    ...(history ? recordedOperations(history) : []),
    ...records.flatMap((record) => record.recorded ?? []),
  ];
  return findOperations(own, fullestOf(recorded));
}

/** A nested stack's history also holds what its parent did to it. */
function isParentsDoing(operation: Operation, { own = [], isParentsOperation }: Ownership): boolean {
  const hasOwnEvents = own.some(
    ({ at, token }) =>
      token === tokenOf(operation) && at >= startOfSecond(startOf(operation)) && at <= (endOf(operation) ?? Infinity),
  );
  return isParentsOperation !== undefined && (isParentsOperation(operation) || !hasOwnEvents);
}

/** Runs of operations that may yet prove to be one. */
function joinedAcrossGaps(operations: readonly Operation[]): Operation[][] {
  const runs: Operation[][] = [];
  for (const operation of operations) runs.push(operation.afterGap ? [...(runs.pop() ?? []), operation] : [operation]);
  return runs;
}

function ruleOnOperations(look: Look, operations: readonly Operation[], ownership: Ownership): Ruling[] {
  const { memo, now, since } = look;
  const held = look.records.map((record) => ({ record, holder: operationHolding(record.anchor, operations) }));
  const recordsOf = (operation: Operation): OperationRecord[] =>
    held.filter(({ holder }) => holder === operation).map(({ record }) => record);

  return joinedAcrossGaps(operations).flatMap((run) =>
    run.flatMap((operation) => {
      const index = operations.indexOf(operation);
      const lastOfRun = run.at(-1) ?? operation;
      const isNews = (endOf(operation) ?? operations[index + 1]?.marks[0].at ?? Infinity) >= since;
      const records = recordsOf(operation);
      if (isParentsDoing(operation, ownership) && !records.some(isDecided)) return records.flatMap(withdrawal);
      const record = records.find(isDecided) ?? records.find(({ withdrawn }) => !withdrawn) ?? records[0];
      // Statuses that share a second can pass for two operations until the history is read.
      const doubles =
        operation.recorded > 0
          ? records.filter((other) => other !== record && !isDecided(other)).flatMap(withdrawal)
          : [];
      if (!isNews && (!record || record.settled) && doubles.length === 0) return [];

      const judgement = judge({
        ...look,
        operation,
        record,
        events: ownership.own ?? [],
        previous: operations[index - 1],
        next: operations[index + 1],
        horizon: lastMark(lastOfRun),
        superseded: lastOfRun !== operations.at(-1),
        historyFailingSince: memo.historyFailingSince ?? now,
        silenceCheckedAt: memo.silenceCheckedAt ?? -Infinity,
      });
      const from = startOf(operation);
      // It may be the rest of an operation that has an id already.
      const mayGetId = operation === run[0] && run.every((part) => recordsOf(part).length === 0);
      if (!record && !mayGetId) return [{ judgement: { ...judgement, settled: false }, from }];
      // Withdrawing a double removes items that this record must then fill again.
      const change = revise(operation, record, judgement, now) ?? (doubles.length > 0 ? record : undefined);
      return [...doubles, { judgement, from, change }];
    }),
  );
}

/** Resource events are all that arrived of some operation, so the history must supply its statuses. */
function ruleOnStrays(
  { stackId, since, memo, inquiry, now }: Look,
  operations: readonly Operation[],
  own: readonly StackEvent[],
): Ruling | undefined {
  const unchecked = own.filter(
    (event) => event.at >= since && (event.receivedAt ?? 0) > (memo.straysCheckedAt ?? -Infinity),
  );
  const strays = strayEvents(unchecked, operations);
  if (strays.length === 0) return undefined;
  const from = earliest(strays.map((event) => event.at));
  const holdEnds = earliest(strays.map((event) => event.receivedAt ?? 0)) + STRAY_HOLD;
  if (now < holdEnds) return { from, judgement: { dueAt: holdEnds } };

  const history = inquiry.history(stackId, from, 'gap');
  if (!history) return { from, judgement: ASKING };
  const newestRow = history === UNAVAILABLE ? -Infinity : (history.rows.at(-1)?.at ?? -Infinity);
  const caughtUp = strays.every(
    (event) => event.at <= newestRow + (now > holdEnds + STRAY_HOLD ? CLOCK_SLACK : -SECOND),
  );
  return { from, judgement: caughtUp ? { settled: true } : { retry: true } };
}

export function planStack(file: StackFile, answers: Readonly<Answers>, now: number, random: number): Plan {
  const read = answers.read === UNAVAILABLE ? undefined : answers.read;
  const parentId = file.parentId ?? read?.parentId;
  const backOff = currentBackOff(file.memo, lastHeard(file.events.filter((event) => !event.resource)));
  const inquiry = new Inquiry(answers, backOff !== undefined && now < backOff.until);
  const look: Look = { ...file, parentId, inquiry, now, retrying: backOff !== undefined };

  const ownership = ownershipOf(look);
  const { own } = ownership;
  const operations = own ? operationsOf(look, own) : [];
  const strays = own && ruleOnStrays(look, operations, own);

  const mistaken = file.records.filter(
    (record) =>
      !isDecided(record) && ownership.isParents?.(record.anchor) && !operationHolding(record.anchor, operations),
  );
  const rulings = [
    ...mistaken.flatMap(withdrawal),
    ...ruleOnOperations(look, operations, ownership),
    ...(strays ? [strays] : []),
  ];

  const judgements = [ownership, ...rulings.map(({ judgement }) => judgement)];
  const any = (flag: keyof Judgement): boolean => judgements.some((judgement) => judgement[flag]);
  const memo: Memo = {
    isRoot: file.memo.isRoot ?? (read && !parentId ? true : undefined),
    backOff: nextBackOff(backOff, judgements, now, random),
    historyFailingSince: any('lacksHistory') ? (file.memo.historyFailingSince ?? now) : undefined,
    silenceCheckedAt: any('silenceChecked') ? now : file.memo.silenceCheckedAt,
    straysCheckedAt: strays?.judgement.settled ? lastHeard(file.events) : file.memo.straysCheckedAt,
  };
  const dueAt = earliest([
    ...judgements.flatMap((judgement) => judgement.dueAt ?? []),
    memo.backOff?.until ?? Infinity,
  ]);
  // An operation on record ends as `unknown` after a week. This catches whatever never got that far.
  const abandoned =
    dueAt < Infinity && file.events.length > 0 && now > lastHeard(file.events) + GIVE_UP + 3600 * SECOND;
  const unsettled = rulings.filter(({ judgement }) => !judgement.settled).map(({ from }) => from);

  const changes = rulings.flatMap(({ change }) => change ?? []);
  const before = (id: string): Outcome | undefined => file.records.find(({ outcome }) => outcome.id === id)?.outcome;
  const outcomes = changes.map(({ outcome }) => outcome);

  return {
    needs: inquiry.needs,
    changes,
    revised: outcomes.filter(({ id, revision }) => before(id)?.revision !== revision).map(({ id }) => id),
    verdicts: outcomes.filter(({ id, verdict }) => verdict !== 'in_progress' && before(id)?.verdict !== verdict),
    memo,
    dueAt: dueAt < Infinity && !abandoned ? dueAt : undefined,
    settledBefore: own && ownership.dueAt === undefined && !parentId ? earliest(unsettled) - CLOCK_SLACK : file.since,
    parentId,
    parentStart: ownership.parentStart,
    staleRead: any('staleRead'),
    abandoned,
  };
}
