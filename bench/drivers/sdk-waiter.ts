import { readFileSync } from 'node:fs';
import {
  CloudFormation,
  waitUntilStackCreateComplete,
  waitUntilStackDeleteComplete,
} from '@aws-sdk/client-cloudformation';
import { type Driver, outputsIn } from './driver';

/** CreateStack and DeleteStack, each followed by the SDK's waiter with its default delays and retries. */
export function sdkWaiterDriver(): Driver {
  const client = new CloudFormation();
  const waiter = { client, maxWaitTime: 3600 };
  return {
    deploy: async ({ stackName, templateFile }) => {
      const TemplateBody = readFileSync(templateFile, 'utf8');
      const { StackId } = await client.createStack({ StackName: stackName, TemplateBody });
      const { reason } = await waitUntilStackCreateComplete(waiter, { StackName: StackId });
      return async () => outputsIn(reason?.Stacks?.[0]);
    },
    destroy: async ({ stackName: StackName }) => {
      await client.deleteStack({ StackName });
      await waitUntilStackDeleteComplete(waiter, { StackName });
    },
  };
}
