import { join } from 'node:path';
import { App, CfnOutput, CfnResource, CfnStack, Stack } from 'aws-cdk-lib';
import type { CloudFormationStandIn } from '../local/cloudformation';
import { CAUSE, type Job } from './drivers/driver';

export interface Shape {
  readonly nestedStacks?: number;
  /** The third of the five queues fails. */
  readonly fails?: boolean;
}

/** A stack to deploy, and how long CloudFormation takes over it. */
export interface Subject extends Job {
  readonly deployMs: number;
  readonly destroyMs?: number;
}

const QUEUES = 5;
const CHILD_PATH = '/bench/child.json';

/** A CDK app of one stack, for any account, with the default synthesizer. */
export function synthesizeApp(folder: string, stackName: string, { nestedStacks = 0, fails }: Shape = {}): Job {
  const app = new App({ outdir: join(folder, stackName), analyticsReporting: false });
  const stack = new Stack(app, stackName);
  for (let index = 0; index < QUEUES; index++) {
    const queue = new CfnResource(stack, `Queue${index}`, { type: 'AWS::SQS::Queue' });
    if (fails && index === 2) queue.addMetadata('StandIn', { Fails: CAUSE });
    if (index === 0) new CfnOutput(stack, 'QueueUrl', { value: queue.ref });
  }
  for (let index = 0; index < nestedStacks; index++) {
    new CfnStack(stack, `Child${index}`, { templateUrl: `https://s3.us-east-1.amazonaws.com${CHILD_PATH}` });
  }
  const { templateFullPath, assembly } = app.synth().getStackByName(stackName);
  return { stackName, assemblyFolder: assembly.directory, templateFile: templateFullPath };
}

/** Every tool finds the nested stacks' template already in S3. */
export function uploadChildTemplate(standIn: CloudFormationStandIn): void {
  const queues = Array.from({ length: QUEUES }, (_, index) => [`Queue${index}`, { Type: 'AWS::SQS::Queue' }]);
  standIn.handle({
    method: 'PUT',
    url: CHILD_PATH,
    headers: { authorization: 'Credential=bench/20260101/us-east-1/s3/aws4_request' },
    body: JSON.stringify({ Resources: Object.fromEntries(queues) }),
  });
}
