import { readFileSync } from 'node:fs';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { CLI } from '../tools';
import { type Driver, outputsIn, run } from './driver';

export function awsCliDriver(): Driver {
  return {
    deploy: async ({ stackName, templateFile }, screen) => {
      const stack = ['--stack-name', stackName];
      await run('aws', ['cloudformation', 'deploy', ...stack, '--template-file', templateFile], screen);
      return async () => {
        const printed = await run('aws', ['cloudformation', 'describe-stacks', ...stack, '--output', 'json']);
        return outputsIn(JSON.parse(printed).Stacks[0]);
      };
    },
    destroy: async ({ stackName }) => {
      await run('aws', ['cloudformation', 'delete-stack', '--stack-name', stackName]);
      await run('aws', ['cloudformation', 'wait', 'stack-delete-complete', '--stack-name', stackName]);
    },
  };
}

/** A change set made with the SDK, then the real CLI as a process of its own. */
export function verdictCliDriver(): Driver {
  const client = new CloudFormation();
  return {
    deploy: async ({ stackName, templateFile }, screen) => {
      const { Id = '' } = await client.createChangeSet({
        StackName: stackName,
        ChangeSetName: 'bench',
        ChangeSetType: 'CREATE',
        TemplateBody: readFileSync(templateFile, 'utf8'),
      });
      const args = [CLI, 'execute', stackName, '--change-set', Id, '--fail-fast', '--outputs', '--json'];
      const printed = await run(process.execPath, args, screen);
      return async () => JSON.parse(printed).outputs;
    },
    destroy: async ({ stackName }) => void (await run(process.execPath, [CLI, 'destroy', stackName, '--yes'])),
  };
}
