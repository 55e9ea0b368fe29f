import { App } from 'aws-cdk-lib';
import { InvalidSetting } from '../lib/constructs/invalid-setting';
import { MonitorStack } from '../lib/constructs/monitor-stack';

try {
  new MonitorStack(new App(), { account: process.env.CDK_DEFAULT_ACCOUNT, region: process.env.CDK_DEFAULT_REGION });
} catch (error) {
  if (!(error instanceof InvalidSetting)) throw error;
  console.error(error.message);
  process.exit(1);
}
