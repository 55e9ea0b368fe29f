import { CfnOutput, type Environment, Stack } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { propsFromContext } from './context';
import { DeployMonitor } from './deploy-monitor';

/** The stack that `cdk deploy` deploys from a checkout: one monitor, configured by CDK context. */
export class MonitorStack extends Stack {
  readonly monitor: DeployMonitor;

  constructor(scope: Construct, env?: Environment) {
    super(scope, 'CfnVerdict', { env, description: 'cfn-verdict: records how each CloudFormation deploy ended' });
    this.monitor = new DeployMonitor(this, 'Monitor', propsFromContext(this));
    new CfnOutput(this, 'Doctor', {
      description: 'Checks that the monitor works',
      value: `npx cfn-verdict doctor --region ${this.region} --table ${this.monitor.table.tableName}`,
    });
  }
}
