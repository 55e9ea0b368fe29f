// The few DynamoDB calls that the monitor's stores are built from. Every write is to a single item.
import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { QueryCommandInput } from '@aws-sdk/lib-dynamodb';
import {
  DeleteCommand,
  DynamoDBDocumentClient,
  GetCommand,
  PutCommand,
  QueryCommand,
  UpdateCommand,
} from '@aws-sdk/lib-dynamodb';
import { DAY, SECOND } from '../core/time';
import type { Key } from './keys';

export interface Condition {
  readonly when?: string;
  readonly values?: Readonly<Record<string, unknown>>;
}

export interface TableOptions {
  readonly client: DynamoDBClient;
  readonly name: string;
  readonly retentionDays: number;
  now(): number;
}

/** Outlasts the longest wait, and the longest that an event can sit in a dead-letter queue. */
const WORKING_DAYS = 15;

function refused(error: unknown): undefined {
  if (error instanceof Error && error.name === 'ConditionalCheckFailedException') return undefined;
  throw error;
}

export class Table {
  private readonly documents: DynamoDBDocumentClient;

  constructor(private readonly options: TableOptions) {
    this.documents = DynamoDBDocumentClient.from(options.client, { marshallOptions: { removeUndefinedValues: true } });
  }

  /** The time to live of what users read. */
  get publishedExpiry(): number {
    return this.expiryAfter(this.options.retentionDays);
  }

  /** The time to live of what a waiter depends on. */
  get workingExpiry(): number {
    return this.expiryAfter(Math.max(this.options.retentionDays, WORKING_DAYS));
  }

  async get<Item>(key: Key): Promise<Item | undefined> {
    const { Item } = await this.documents.send(
      new GetCommand({ TableName: this.options.name, Key: key, ConsistentRead: true }),
    );
    return Item as Item | undefined;
  }

  /** False when the condition does not hold. */
  async put<Item extends Key>(item: Item, { when, values }: Condition): Promise<boolean> {
    const command = new PutCommand({
      TableName: this.options.name,
      Item: item,
      ConditionExpression: when,
      ExpressionAttributeValues: values,
    });
    return (await this.documents.send(command).catch(refused)) !== undefined;
  }

  /** The item afterwards, or undefined when the condition does not hold. */
  async update<Item>(key: Key, change: string, { when, values }: Condition): Promise<Item | undefined> {
    const command = new UpdateCommand({
      TableName: this.options.name,
      Key: key,
      UpdateExpression: change,
      ConditionExpression: when,
      ExpressionAttributeValues: values,
      ReturnValues: 'ALL_NEW',
    });
    return (await this.documents.send(command).catch(refused))?.Attributes as Item | undefined;
  }

  async delete(key: Key, { when, values }: Condition): Promise<void> {
    const command = new DeleteCommand({
      TableName: this.options.name,
      Key: key,
      ConditionExpression: when,
      ExpressionAttributeValues: values,
    });
    await this.documents.send(command).catch(refused);
  }

  /** Every page, or only the first when there is a `Limit`. */
  async query<Item>(input: Omit<QueryCommandInput, 'TableName'>): Promise<Item[]> {
    const items: Item[] = [];
    let ExclusiveStartKey: QueryCommandInput['ExclusiveStartKey'];
    do {
      const page = await this.documents.send(
        new QueryCommand({ ...input, TableName: this.options.name, ExclusiveStartKey }),
      );
      for (const item of page.Items ?? []) items.push(item as Item);
      ExclusiveStartKey = page.LastEvaluatedKey;
    } while (ExclusiveStartKey && !input.Limit);
    return items;
  }

  /** Strongly consistent. With `newest`, only that many from the end of the range, newest first. */
  between<Item>(pk: string, from: string, to: string, newest?: number): Promise<Item[]> {
    return this.query({
      KeyConditionExpression: 'pk = :pk AND sk BETWEEN :from AND :to',
      ExpressionAttributeValues: { ':pk': pk, ':from': from, ':to': to },
      ConsistentRead: true,
      ScanIndexForward: newest === undefined,
      Limit: newest,
    });
  }

  private expiryAfter(days: number): number {
    return Math.ceil((this.options.now() + days * DAY) / SECOND);
  }
}
