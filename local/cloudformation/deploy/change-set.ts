import type { Params } from '../api/protocol';
import { parameterList } from '../api/read-actions';
import { splitStackArn, uuidOf } from '../ids';
import type { Deployment } from '../timeline/rows';
import type { StartedOperation } from './operations';
import type { DeployPlan } from './planner';

const NO_CHANGES =
  "The submitted information didn't contain changes. Submit different information to create a change set.";
const EARLY_VALIDATION =
  'The following hook(s)/validation failed: [AWS::EarlyValidation::PropertyValidation]. ' +
  'To troubleshoot Early Validation errors, use the DescribeEvents API for detailed failure information.';

/** One change set, whose statuses follow from the time. */
export class ChangeSet {
  readonly id: string;
  execution?: StartedOperation;
  /** Another operation has changed the stack since this was planned. */
  obsolete = false;
  /** When it disappears: at once if deleted, or when another of the stack's change sets has been executed. */
  goneAt = Number.POSITIVE_INFINITY;

  constructor(
    readonly stackId: string,
    /** The CreateChangeSet call. */
    readonly params: Params,
    readonly submitted: Deployment,
    private readonly plan: DeployPlan,
    private readonly times: { readonly createdAt: number; readonly readyAt: number },
    serial: number,
  ) {
    const { account, region } = splitStackArn(stackId);
    this.id = `arn:aws:cloudformation:${region}:${account}:changeSet/${this.name}/${uuidOf(stackId, serial)}`;
  }

  get name(): string {
    return this.params.ChangeSetName ?? '';
  }

  status(now: number): string {
    if (now < this.times.readyAt) return 'CREATE_IN_PROGRESS';
    return this.failure() ? 'FAILED' : 'CREATE_COMPLETE';
  }

  executionStatus(now: number): string {
    if (this.execution) {
      if (now < this.execution.endsAt) return 'EXECUTE_IN_PROGRESS';
      return /^(CREATE|UPDATE|IMPORT)_COMPLETE$/.test(this.execution.endStatus) ? 'EXECUTE_COMPLETE' : 'EXECUTE_FAILED';
    }
    if (this.status(now) !== 'CREATE_COMPLETE') return 'UNAVAILABLE';
    return this.obsolete ? 'OBSOLETE' : 'AVAILABLE';
  }

  summary(now: number): object {
    return {
      ChangeSetId: this.id,
      ChangeSetName: this.name,
      StackId: this.stackId,
      StackName: splitStackArn(this.stackId).name,
      Description: this.params.Description,
      CreationTime: new Date(this.times.createdAt),
      Status: this.status(now),
      StatusReason: this.status(now) === 'FAILED' ? this.failure() : undefined,
      ExecutionStatus: this.executionStatus(now),
      IncludeNestedStacks: this.params.IncludeNestedStacks ?? false,
    };
  }

  describe(now: number): object {
    const { params } = this;
    const mode = params['DeploymentConfig.Mode'];
    const changes = this.status(now) === 'CREATE_COMPLETE' ? this.plan.changes : [];
    return {
      ...this.summary(now),
      Parameters: parameterList(this.plan.deployment?.parameters),
      Capabilities: this.submitted.capabilities,
      NotificationARNs: this.submitted.notificationArns,
      Tags: this.submitted.tags,
      OnStackFailure: params.OnStackFailure,
      DeploymentConfig: mode && { Mode: mode, DisableRollback: params['DeploymentConfig.DisableRollback'] },
      Changes: changes.map(({ action, id, type, physicalId, replaced }) => ({
        Type: 'Resource',
        ResourceChange: {
          Action: action,
          LogicalResourceId: id,
          PhysicalResourceId: physicalId,
          ResourceType: type,
          Replacement: action === 'Modify' ? (replaced ? 'True' : 'False') : undefined,
          PolicyAction: replaced ? 'ReplaceAndDelete' : action === 'Remove' ? 'Delete' : undefined,
          Scope: action === 'Modify' ? ['Properties'] : [],
          Details: [],
        },
      })),
    };
  }

  /** DescribeEvents' rows for what early validation refused. */
  validationEvents(): object[] {
    return this.plan.changes
      .filter((change) => change.invalid)
      .map(({ id, type, invalid }) => ({
        EventId: uuidOf(this.id, id),
        StackId: this.stackId,
        OperationId: uuidOf(this.id),
        OperationType: 'CREATE_CHANGESET',
        EventType: 'VALIDATION_ERROR',
        LogicalResourceId: id,
        ResourceType: type,
        Timestamp: new Date(this.times.readyAt),
        ValidationFailureMode: 'FAIL',
        ValidationName: 'PROPERTY_VALIDATION',
        ValidationStatus: 'FAILED',
        ValidationStatusReason: invalid,
        ValidationPath: `/Resources/${id}/Properties`,
      }));
  }

  private failure(): string | undefined {
    if (this.plan.isEmpty) return NO_CHANGES;
    return this.plan.changes.some((change) => change.invalid) ? EARLY_VALIDATION : undefined;
  }
}
