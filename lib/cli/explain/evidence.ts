import type { Outcome } from '../../core/outcome';
import type { StackEvent } from '../../core/stack-event';

/** What `explain` works from. */
export interface Evidence {
  readonly outcome: Outcome;
  readonly events: readonly StackEvent[];
  /** The other operations in a saved history, oldest first. */
  readonly others: readonly Outcome[];
}
