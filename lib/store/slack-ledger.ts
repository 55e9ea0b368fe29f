import { type DynamoDBDocumentClient, GetCommand, PutCommand, QueryCommand } from '@aws-sdk/lib-dynamodb';
import type { Outcome } from '../core/outcome';
import { SLACK_PARTITION_PREFIX } from '../slack-settings';
import type { OutcomeItem } from './items';
import { DEPLOY_PREFIX, deployKey, type Key } from './keys';

export type DeployRef = Pick<Outcome, 'region' | 'stackName' | 'id'>;

/** What there is to say about a deploy. */
export type News = 'started' | 'slow' | 'failing' | 'succeeded' | 'failed' | 'unknown';

/** What Slack has been told about one deploy. */
export interface Told {
  /** The news of each message that was posted, oldest first. */
  readonly posted: readonly News[];
  /** A bot's message, with a digest of what it says now. */
  readonly message?: { readonly channelId: string; readonly ts: string; readonly digest: string };
  /** The news of each reply in its thread. */
  readonly replied: readonly News[];
}

/** Longer than a week of late revisions and a fortnight in the dead-letter queue. */
const TOLD_LIFETIME_SECONDS = 30 * 86_400;
const EARLIER_DEPLOYS = 10;

const toldKey = ({ region, stackName, id }: DeployRef): Key => ({
  pk: `${SLACK_PARTITION_PREFIX}${region}#${stackName}`,
  sk: id,
});

/** What is true of a deploy, and what Slack has been told of it. Every read is strongly consistent. */
export class SlackLedger {
  constructor(
    private readonly client: DynamoDBDocumentClient,
    private readonly tableName: string,
  ) {}

  async outcome({ region, stackName, id }: DeployRef): Promise<Outcome | undefined> {
    const item = await this.get<OutcomeItem>(deployKey(region, stackName, id));
    return item && JSON.parse(item.outcome);
  }

  /** The last few deploys under the same name before this one, newest first. */
  async earlierOutcomes({ region, stackName, id }: DeployRef): Promise<Outcome[]> {
    const { pk, sk } = deployKey(region, stackName, id);
    const { Items = [] } = await this.client.send(
      new QueryCommand({
        TableName: this.tableName,
        KeyConditionExpression: 'pk = :pk AND sk BETWEEN :first AND :this',
        ExpressionAttributeValues: { ':pk': pk, ':first': DEPLOY_PREFIX, ':this': sk },
        ScanIndexForward: false,
        Limit: EARLIER_DEPLOYS + 1,
        ConsistentRead: true,
      }),
    );
    return (Items as OutcomeItem[]).filter((item) => item.sk !== sk).map((item) => JSON.parse(item.outcome));
  }

  async told(deploy: DeployRef): Promise<Told> {
    return (await this.get<{ told: Told }>(toldKey(deploy)))?.told ?? { posted: [], replied: [] };
  }

  /** Only the holder of the outbox's lease may call this. */
  async recordTold(deploy: DeployRef, told: Told, now: number): Promise<void> {
    const expiresAt = Math.ceil(now / 1000) + TOLD_LIFETIME_SECONDS;
    await this.client.send(
      new PutCommand({ TableName: this.tableName, Item: { ...toldKey(deploy), told, expiresAt } }),
    );
  }

  private async get<Item>(key: Key): Promise<Item | undefined> {
    const { Item } = await this.client.send(
      new GetCommand({ TableName: this.tableName, Key: key, ConsistentRead: true }),
    );
    return Item as Item | undefined;
  }
}
