import {
  DeleteCommand,
  type DynamoDBDocumentClient,
  PutCommand,
  QueryCommand,
  UpdateCommand,
} from '@aws-sdk/lib-dynamodb';
import { SLACK_PARTITION_PREFIX } from '../slack-settings';
import type { Key } from './keys';
import type { DeployRef } from './slack-ledger';

/** A deploy that Slack has yet to hear about. What to say is decided when its turn comes. */
export interface OutboxEntry {
  readonly deploy: DeployRef;
  /** Lower goes first. */
  readonly rank: number;
  readonly queuedAt: number;
  /** Why it cannot be delivered. The entry then only waits for its queue message to be parked. */
  readonly refusal?: string;
}

const OUTBOX = `${SLACK_PARTITION_PREFIX}OUTBOX`;
const LEASE_KEY: Key = { pk: `${SLACK_PARTITION_PREFIX}SENDER`, sk: 'LEASE' };
const LIFETIME_SECONDS = 14 * 86_400;

const entryKey = ({ region, stackName, id }: DeployRef): Key => ({ pk: OUTBOX, sk: `${region}#${stackName}#${id}` });
const expiry = (now: number): number => Math.ceil(now / 1000) + LIFETIME_SECONDS;

/** Everything that waits for Slack, in one place so that it can be put in order, and the lease on sending it. */
export class SlackOutbox {
  constructor(
    private readonly client: DynamoDBDocumentClient,
    private readonly tableName: string,
  ) {}

  /** Adds the deploy, or changes its rank, and returns its entry. */
  async add({ region, stackName, id }: DeployRef, rank: number, now: number): Promise<OutboxEntry> {
    const deploy = { region, stackName, id };
    const { Attributes } = await this.client.send(
      new UpdateCommand({
        TableName: this.tableName,
        Key: entryKey(deploy),
        UpdateExpression:
          'SET #deploy = :deploy, #rank = :rank, queuedAt = if_not_exists(queuedAt, :now), expiresAt = :expiry',
        ExpressionAttributeNames: { '#deploy': 'deploy', '#rank': 'rank' },
        ExpressionAttributeValues: { ':deploy': deploy, ':rank': rank, ':now': now, ':expiry': expiry(now) },
        ReturnValues: 'ALL_NEW',
      }),
    );
    return Attributes as OutboxEntry;
  }

  async entries(): Promise<OutboxEntry[]> {
    const entries: OutboxEntry[] = [];
    let startKey: Record<string, unknown> | undefined;
    do {
      const page = await this.client.send(
        new QueryCommand({
          TableName: this.tableName,
          KeyConditionExpression: 'pk = :pk',
          ExpressionAttributeValues: { ':pk': OUTBOX },
          ExclusiveStartKey: startKey,
          ConsistentRead: true,
        }),
      );
      entries.push(...((page.Items ?? []) as OutboxEntry[]));
      startKey = page.LastEvaluatedKey;
    } while (startKey);
    return entries;
  }

  async markRefused(entry: OutboxEntry, refusal: string, now: number): Promise<void> {
    const item = { ...entry, ...entryKey(entry.deploy), refusal, expiresAt: expiry(now) };
    await this.client.send(new PutCommand({ TableName: this.tableName, Item: item }));
  }

  async remove(deploy: DeployRef): Promise<void> {
    await this.client.send(new DeleteCommand({ TableName: this.tableName, Key: entryKey(deploy) }));
  }

  /** Takes the lease if it is free, or moves its end if `holder` has it. Returns whether that happened. */
  async holdLease(holder: string, until: number, now: number): Promise<boolean> {
    try {
      await this.client.send(
        new PutCommand({
          TableName: this.tableName,
          Item: { ...LEASE_KEY, holder, heldUntil: until, expiresAt: expiry(until) },
          ConditionExpression: 'attribute_not_exists(pk) OR heldUntil <= :now OR holder = :holder',
          ExpressionAttributeValues: { ':now': now, ':holder': holder },
        }),
      );
      return true;
    } catch (error) {
      if ((error as Error).name === 'ConditionalCheckFailedException') return false;
      throw error;
    }
  }
}
