// An outcome stands in several items, and there are no transactions. So every change is first committed to this one
// item, by compare-and-swap, and then copied out. Whoever finds copying unfinished finishes it.
import type { Memo } from '../core/pacing';
import type { OperationRecord } from '../core/record';
import { journalKey } from './keys';
import type { Table } from './table';

export interface Journal {
  readonly serial: number;
  readonly memo: Memo;
  /** Committed, but perhaps not yet copied out. */
  readonly outbox: readonly OperationRecord[];
  /** Ids of outcomes whose latest revision has not been published as an event. */
  readonly unpublished: readonly string[];
}

/** Another invocation wrote to this stack first, so everything read since must be read again. */
export class LostRace extends Error {
  override readonly name = 'LostRace';
}

export class JournalStore {
  constructor(private readonly table: Table) {}

  async get(stackId: string): Promise<Journal> {
    const item = await this.table.get<{ journal: string }>(journalKey(stackId));
    return item ? (JSON.parse(item.journal) as Journal) : { serial: 0, memo: {}, outbox: [], unpublished: [] };
  }

  /** `changed` carries the serial that was read. */
  async commit(stackId: string, generation: number, changed: Journal, now: number): Promise<Journal> {
    // Serials follow the clock, so that they keep rising after this item expires.
    const journal = { ...changed, serial: Math.max(changed.serial + 1, now) };
    const item = {
      ...journalKey(stackId),
      serial: journal.serial,
      generation,
      journal: JSON.stringify(journal),
      expiresAt: this.table.workingExpiry,
    };
    const written = await this.table.put(item, {
      when: 'attribute_not_exists(pk) OR (serial = :seen AND generation <= :generation)',
      values: { ':seen': changed.serial, ':generation': generation },
    });
    if (!written) throw new LostRace(`Another invocation is working on ${stackId}.`);
    return journal;
  }
}
