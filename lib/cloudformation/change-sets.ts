import {
  type CloudFormationClient,
  DeleteChangeSetCommand,
  DescribeChangeSetCommand,
  type DescribeChangeSetOutput,
  DescribeEventsCommand,
  ExecuteChangeSetCommand,
  type OperationEvent,
} from '@aws-sdk/client-cloudformation';

export type ChangeSetState = 'creating' | 'ready' | 'empty' | 'failed' | 'executed' | 'obsolete' | 'blocked';

export interface ChangeSet {
  readonly arn: string;
  readonly name: string;
  readonly stackId: string;
  /** Epoch milliseconds, by AWS's clock. */
  readonly createdAt: number;
  readonly state: ChangeSetState;
  readonly reason: string;
  /** Logical ids of the resources that executing it replaces. */
  readonly replaced: readonly string[];
  /** Whether the change set fixes its own rollback, in which case executing must not mention it. */
  readonly rollback?: 'on' | 'off';
  readonly express: boolean;
  /** Part of a parent stack's change set, and not executable by itself. */
  readonly nested: boolean;
}

/** An ARN, or a name together with its stack. */
export interface ChangeSetRef {
  readonly nameOrArn: string;
  readonly stack: string;
}

export const CHANGE_SET_ARN =
  /arn:aws[a-z-]*:cloudformation:([a-z0-9-]+):(\d{12}):changeSet\/[a-zA-Z][-a-zA-Z0-9]*\/[-a-zA-Z0-9]+/;

export function parseChangeSetArn(text: string): { region: string; account: string } | undefined {
  const [arn, region, account] = CHANGE_SET_ARN.exec(text) ?? [];
  return arn === text && region && account ? { region, account } : undefined;
}

// The second is the wording for templates with a transform.
const NO_CHANGES = /^(The submitted information didn't contain changes|No updates are to be performed)/;

function stateOf({ Status, ExecutionStatus, StatusReason = '' }: DescribeChangeSetOutput): ChangeSetState {
  if (ExecutionStatus?.startsWith('EXECUTE_')) return 'executed';
  if (Status === 'CREATE_PENDING' || Status === 'CREATE_IN_PROGRESS') return 'creating';
  if (ExecutionStatus === 'OBSOLETE' || Status?.startsWith('DELETE_')) return 'obsolete';
  // An empty list of changes proves nothing: a change to outputs alone has one too.
  if (Status === 'FAILED') return NO_CHANGES.test(StatusReason) ? 'empty' : 'failed';
  return ExecutionStatus === 'AVAILABLE' ? 'ready' : 'blocked';
}

function rollbackOf({ OnStackFailure, DeploymentConfig }: DescribeChangeSetOutput): ChangeSet['rollback'] {
  if (OnStackFailure) return OnStackFailure === 'DO_NOTHING' ? 'off' : 'on';
  if (DeploymentConfig?.Mode === 'EXPRESS') return DeploymentConfig.DisableRollback === false ? 'on' : 'off';
  return undefined;
}

export function toChangeSet(description: DescribeChangeSetOutput): ChangeSet {
  const { ChangeSetId, ChangeSetName, StackId, CreationTime } = description;
  if (!ChangeSetId || !ChangeSetName || !StackId || !CreationTime) {
    throw new Error('CloudFormation described a change set without its ARN, name, stack or creation time.');
  }
  return {
    arn: ChangeSetId,
    name: ChangeSetName,
    stackId: StackId,
    createdAt: new Date(CreationTime).getTime(),
    state: stateOf(description),
    reason: description.StatusReason ?? '',
    replaced: (description.Changes ?? []).flatMap(({ ResourceChange: change }) =>
      change?.PolicyAction?.startsWith('Replace') || change?.Replacement === 'True'
        ? [change.LogicalResourceId ?? 'a resource']
        : [],
    ),
    rollback: rollbackOf(description),
    express: description.DeploymentConfig?.Mode === 'EXPRESS',
    nested: description.ParentChangeSetId !== undefined,
  };
}

/** Whether CloudFormation answered that the change set, or its whole stack, is not there. */
export function isMissing(error: unknown): boolean {
  const { name = '', message = '' } = error as Partial<Error>;
  return name.startsWith('ChangeSetNotFound') || (name === 'ValidationError' && /does not exist\.?$/.test(message));
}

export async function describeChangeSet(
  client: CloudFormationClient,
  { nameOrArn, stack }: ChangeSetRef,
  abortSignal?: AbortSignal,
): Promise<ChangeSet | undefined> {
  const input = { ChangeSetName: nameOrArn, StackName: parseChangeSetArn(nameOrArn) ? undefined : stack };
  try {
    const first = await client.send(new DescribeChangeSetCommand(input), { abortSignal });
    const changes = [...(first.Changes ?? [])];
    for (let NextToken = first.NextToken; NextToken; ) {
      const page = await client.send(new DescribeChangeSetCommand({ ...input, NextToken }), { abortSignal });
      changes.push(...(page.Changes ?? []));
      NextToken = page.NextToken;
    }
    return toChangeSet({ ...first, Changes: changes });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

export async function executeChangeSet(
  client: CloudFormationClient,
  changeSet: ChangeSet,
  { token, rollback }: { readonly token: string; readonly rollback: boolean },
  abortSignal?: AbortSignal,
): Promise<void> {
  const command = new ExecuteChangeSetCommand({
    ChangeSetName: changeSet.arn,
    StackName: changeSet.stackId,
    ClientRequestToken: token,
    // The API reference gives this a default of true, so leaving it out might switch rollback off.
    DisableRollback: changeSet.rollback === undefined ? !rollback : undefined,
  });
  await client.send(command, { abortSignal });
}

export async function deleteChangeSet(
  client: CloudFormationClient,
  { arn, stackId }: ChangeSet,
  abortSignal?: AbortSignal,
): Promise<void> {
  await client.send(new DeleteChangeSetCommand({ ChangeSetName: arn, StackName: stackId }), { abortSignal });
}

function describeProblem(event: OperationEvent): string[] {
  const reason = event.ValidationStatusReason ?? event.ResourceStatusReason;
  if (!reason || event.ValidationFailureMode === 'WARN' || event.EventType === 'STACK_EVENT') return [];
  const place = event.ValidationPath ? ` (at ${event.ValidationPath})` : '';
  return [`${event.LogicalResourceId ? `${event.LogicalResourceId}: ` : ''}${reason}${place}`];
}

/** What early validation found. The change set's own reason only says that something failed. */
export async function validationErrors(
  client: CloudFormationClient,
  { arn, stackId }: ChangeSet,
  abortSignal?: AbortSignal,
): Promise<string[]> {
  const problems: string[] = [];
  let NextToken: string | undefined;
  do {
    const input = { ChangeSetName: arn, StackName: stackId, Filters: { FailedEvents: true }, NextToken };
    const page = await client.send(new DescribeEventsCommand(input), { abortSignal });
    problems.push(...(page.OperationEvents ?? []).flatMap(describeProblem));
    NextToken = page.NextToken;
  } while (NextToken);
  return problems;
}
