import { SFNClient } from '@aws-sdk/client-sfn';
import { SQSClient } from '@aws-sdk/client-sqs';
import type { SweepDependencies } from '../lib/monitor/sweep';
import { sweep } from '../lib/monitor/sweep';
import { ENV } from '../lib/names';
import { CLIENT_CONFIG } from '../lib/runtime/client-config';
import { monitorSettings, requireEnv } from '../lib/runtime/environment';
import { monitorTable } from '../lib/runtime/monitor-table';
import { powertoolsTelemetry } from '../lib/runtime/telemetry';
import { ControlStore } from '../lib/store/control-store';
import { HealthStore } from '../lib/store/health-store';
import { Queues } from '../lib/workflow/queues';
import { Waiters } from '../lib/workflow/waiters';

const table = monitorTable();
const dependencies: SweepDependencies = {
  controls: new ControlStore(table),
  health: new HealthStore(table, monitorSettings()),
  waiters: new Waiters(new SFNClient(CLIENT_CONFIG), requireEnv(ENV.stateMachineArn)),
  queues: new Queues(new SQSClient(CLIENT_CONFIG)),
  deadLetterQueueUrls: JSON.parse(requireEnv(ENV.deadLetterQueueUrls)) as Record<string, string>,
  telemetry: powertoolsTelemetry(),
  now: () => Date.now(),
};

export const handler = (): Promise<void> => sweep(dependencies);
