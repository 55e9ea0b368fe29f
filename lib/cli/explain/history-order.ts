import type { StackEvent as HistoryRow } from '@aws-sdk/client-cloudformation';

/**
 * Sorts by time and drops the repeats that overlapping pages leave. Rows that share a time keep the order in which
 * they happened, which only the direction of the file can tell. Each stack has its own, as files get joined.
 */
export function oldestFirst(rows: readonly HistoryRow[]): HistoryRow[] {
  const stacks = new Map<string | undefined, HistoryRow[]>();
  const seen = new Set<string>();
  for (const row of rows) {
    const key = JSON.stringify(row);
    if (row.EventId && seen.has(key)) continue;
    seen.add(key);
    const ofStack = stacks.get(row.StackId) ?? [];
    ofStack.push(row);
    stacks.set(row.StackId, ofStack);
  }
  const fileDirection = direction(rows);
  return [...stacks.values()]
    .flatMap((ofStack) =>
      (direction(ofStack) || fileDirection || directionByStatus(ofStack)) > 0 ? ofStack : ofStack.toReversed(),
    )
    .sort((a, b) => timeOf(a) - timeOf(b));
}

/** Positive when time mostly runs forwards. */
function direction(rows: readonly HistoryRow[]): number {
  return rows.reduce((sum, row, index) => sum + Math.sign(timeOf(row) - timeOf(rows[index - 1] ?? row)), 0);
}

/** When every time is the same, an operation still begins in progress and ends at rest. */
function directionByStatus(rows: readonly HistoryRow[]): number {
  const inProgress = (row?: HistoryRow): number => Number(row?.ResourceStatus?.endsWith('_IN_PROGRESS') ?? false);
  return inProgress(rows[0]) - inProgress(rows.at(-1));
}

function timeOf(row: HistoryRow): number {
  return row.Timestamp?.getTime() ?? 0;
}
