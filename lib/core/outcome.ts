export const SCHEMA_VERSION = 1;

export type OperationKind = 'create' | 'update' | 'delete' | 'import' | 'rollback';

/** `succeeded` and `failed` are final. `unknown` may still be resolved. */
export type Verdict = 'in_progress' | 'succeeded' | 'failed' | 'unknown';

/** What the verdict rests on: events and a read that agrees, events alone, or the stack's history. */
export type Basis = 'confirmed' | 'events' | 'history';

export type OutputsState = 'pending' | 'present' | 'unavailable';

/** A resource that failed. */
export interface Cause {
  readonly logicalId: string;
  readonly resourceType: string;
  /** Logical ids of the nested stacks above the resource, outermost first. */
  readonly path: readonly string[];
  /** AWS's reason without request ids and similar noise. */
  readonly reason: string;
  /** AWS's reason as it was sent, when that differs. */
  readonly rawReason?: string;
  readonly physicalId?: string;
  /** The ARN of the nested stack that holds the resource, when `path` is not empty. */
  readonly stackId?: string;
  /** Where a custom resource's provider logs, when that is known. */
  readonly logGroup?: string;
  /** The resource's status, such as `UPDATE_FAILED`. */
  readonly status?: string;
  readonly hint?: string;
}

export type WarningCode =
  | 'unconfirmed'
  | 'undecided'
  | 'estimated-start'
  | 'unknown-status'
  | 'diagnosis-incomplete'
  | 'outputs-unavailable'
  | 'outputs-too-large'
  | 'truncated'
  | 'express-mode';

export interface Warning {
  /** Later releases may add codes. */
  readonly code: WarningCode | (string & {});
  readonly message: string;
}

/** How one operation on one stack went. The same JSON in the table, the CLI, the library and the outcome event. */
export interface Outcome {
  readonly schemaVersion: typeof SCHEMA_VERSION;
  /** Never changes. */
  readonly id: string;
  /** Rises with every change. */
  readonly revision: number;
  readonly stackId: string;
  readonly stackName: string;
  readonly account: string;
  readonly region: string;
  readonly token?: string;
  readonly operation: OperationKind;
  readonly verdict: Verdict;
  /** Set while a deploy that can no longer succeed is still rolling back. */
  readonly failing?: true;
  /** The last stack status. */
  readonly status: string;
  /** Why it failed, from the event that began the rollback, or why the verdict is `unknown`. */
  readonly reason?: string;
  /** A plain account of a failure that no resource is to blame for: a cancel, an alarm, a transform, an output. */
  readonly explanation?: string;
  readonly basis: Basis;
  /** ISO 8601, by AWS's clock. */
  readonly startedAt: string;
  readonly endedAt?: string;
  /** Earliest first. */
  readonly causes: readonly Cause[];
  /** How many resources were cancelled because another failed. */
  readonly cancelled?: number;
  /** Resources that cleanup or rollback could not delete or restore. */
  readonly leftBehind: readonly Cause[];
  readonly warnings: readonly Warning[];
  /** Only ever from a read of this operation, and only when it succeeded. */
  readonly outputs?: Readonly<Record<string, string>>;
  readonly outputsState: OutputsState;
  /** The command that gets a stuck stack moving again. */
  readonly nextStep?: string;
  readonly consoleUrl?: string;
}

export function isFinal(verdict: Verdict): boolean {
  return verdict === 'succeeded' || verdict === 'failed';
}
