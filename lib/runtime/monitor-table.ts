import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { ENV } from '../names';
import { Table } from '../store/table';
import { CLIENT_CONFIG } from './client-config';
import { monitorSettings, requireEnv } from './environment';

export function monitorTable(): Table {
  return new Table({
    // More attempts than the default: a message that fails here waits out its whole visibility timeout.
    client: new DynamoDBClient({ ...CLIENT_CONFIG, maxAttempts: 6 }),
    name: requireEnv(ENV.tableName),
    retentionDays: monitorSettings().retentionDays,
    now: () => Date.now(),
  });
}
