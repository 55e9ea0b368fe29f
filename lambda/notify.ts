import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { SQSClient } from '@aws-sdk/client-sqs';
import { DynamoDBDocumentClient } from '@aws-sdk/lib-dynamodb';
import type { Context, SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import { type Disposition, notify } from '../lib/monitor/notify/notify';
import type { NotifyServices } from '../lib/monitor/notify/services';
import { sendTestMessages, type TestReport } from '../lib/monitor/notify/test-message';
import { ENV } from '../lib/names';
import { CLIENT_CONFIG } from '../lib/runtime/client-config';
import { monitorSettings, requireEnv } from '../lib/runtime/environment';
import { powertoolsTelemetry } from '../lib/runtime/telemetry';
import { SlackClient } from '../lib/slack/client';
import { SlackQueue } from '../lib/slack/queue';
import { secretsManagerReader } from '../lib/slack/secrets-manager';
import { SLACK_ENV } from '../lib/slack-settings';
import { SlackLedger } from '../lib/store/slack-ledger';
import { SlackOutbox } from '../lib/store/slack-outbox';

const tableName = requireEnv(ENV.tableName);
const monitor = { name: tableName, account: monitorSettings().account };
const table = DynamoDBDocumentClient.from(new DynamoDBClient(CLIENT_CONFIG));
const queue = new SlackQueue(
  new SQSClient(CLIENT_CONFIG),
  requireEnv(SLACK_ENV.queueUrl),
  requireEnv(ENV.parkingQueueUrl),
);
const services: NotifyServices = {
  settings: JSON.parse(requireEnv(SLACK_ENV.settings)),
  ledger: new SlackLedger(table, tableName),
  outbox: new SlackOutbox(table, tableName),
  slack: new SlackClient(secretsManagerReader(new SecretsManagerClient(CLIENT_CONFIG))),
  log: powertoolsTelemetry().log,
  now: () => Date.now(),
  sleep: (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds)),
};

export async function handler(
  event: SQSEvent | { test: true },
  context: Context,
): Promise<SQSBatchResponse | TestReport> {
  if ('test' in event) return sendTestMessages(services, monitor);
  if (!event.Records) throw new Error('To send a test message, invoke this function with {"test": true}.');

  const dispositions = await notify(
    services,
    event.Records.map(({ body, attributes }) => ({ body, sentAt: Number(attributes.SentTimestamp) })),
    Date.now() + context.getRemainingTimeInMillis(),
  );
  const finished = await Promise.all(event.Records.map((record, index) => carryOut(record, dispositions[index])));
  const kept = event.Records.filter((_, index) => !finished[index]);
  return { batchItemFailures: kept.map(({ messageId }) => ({ itemIdentifier: messageId })) };
}

/** Returns whether the message may leave the queue. */
async function carryOut({ receiptHandle, body }: SQSRecord, disposition: Disposition | undefined): Promise<boolean> {
  try {
    if (disposition?.kind === 'defer') await queue.defer(receiptHandle, disposition.seconds);
    if (disposition?.kind === 'park') await queue.park(body, disposition.reason);
    return disposition?.kind === 'done' || disposition?.kind === 'park';
  } catch (error) {
    services.log.warn('The event will return after the visibility timeout', { error: error as Error });
    return false;
  }
}
