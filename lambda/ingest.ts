import { SFNClient } from '@aws-sdk/client-sfn';
import { SQSClient } from '@aws-sdk/client-sqs';
import type { SQSBatchResponse, SQSEvent } from 'aws-lambda';
import { Ingest } from '../lib/monitor/ingest';
import { ENV } from '../lib/names';
import { CLIENT_CONFIG } from '../lib/runtime/client-config';
import { monitorSettings, requireEnv } from '../lib/runtime/environment';
import { monitorTable } from '../lib/runtime/monitor-table';
import { powertoolsTelemetry } from '../lib/runtime/telemetry';
import { ControlStore } from '../lib/store/control-store';
import { EventStore } from '../lib/store/event-store';
import { HealthStore } from '../lib/store/health-store';
import { Queues } from '../lib/workflow/queues';
import { Waiters } from '../lib/workflow/waiters';

const settings = monitorSettings();
const table = monitorTable();
const queues = new Queues(new SQSClient(CLIENT_CONFIG));
const ingest = new Ingest({
  settings,
  events: new EventStore(table),
  controls: new ControlStore(table),
  health: new HealthStore(table, settings),
  waiters: new Waiters(new SFNClient(CLIENT_CONFIG), requireEnv(ENV.stateMachineArn)),
  telemetry: powertoolsTelemetry(),
  park: (body, reason) => queues.park(requireEnv(ENV.parkingQueueUrl), body, reason),
  now: () => Date.now(),
});

export async function handler({ Records }: SQSEvent): Promise<SQSBatchResponse> {
  const failed = await ingest.handle(Records);
  return { batchItemFailures: failed.map((itemIdentifier) => ({ itemIdentifier })) };
}
