// Stands in for the CDK CLI and for SAM in the fast tests: it prepares a change set and prints what they print.
// test/tools runs the real CDK and AWS CLIs.
const { appendFileSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

const args = process.argv.slice(2);
const flag = (name) => args[args.indexOf(name) + 1];

async function call(Action, fields) {
  const scope = `${process.env.AWS_ACCESS_KEY_ID}/20260101/${process.env.AWS_REGION}/cloudformation/aws4_request`;
  const response = await fetch(process.env.AWS_ENDPOINT_URL, {
    method: 'POST',
    headers: { authorization: `AWS4-HMAC-SHA256 Credential=${scope}, SignedHeaders=host, Signature=0` },
    body: new URLSearchParams({ Action, Version: '2010-05-15', ...fields }),
  });
  const xml = await response.text();
  return (tag) => new RegExp(`<${tag}>([^<]*)`).exec(xml)?.[1];
}

async function prepare(StackName, ChangeSetName, file) {
  const status = (await call('DescribeStacks', { StackName }))('StackStatus');
  const ChangeSetType = !status || status === 'REVIEW_IN_PROGRESS' ? 'CREATE' : 'UPDATE';
  const TemplateBody = readFileSync(file, 'utf8');
  const created = await call('CreateChangeSet', { StackName, ChangeSetName, ChangeSetType, TemplateBody });
  if (!created('Id')) throw new Error(created('Message'));
  const described = await call('DescribeChangeSet', { ChangeSetName: created('Id') });
  return { arn: created('Id'), isEmpty: described('Status') === 'FAILED' };
}

async function cdk() {
  appendFileSync('cdk-calls.jsonl', `${JSON.stringify(args)}\n`);
  if (args.includes('any-change')) {
    throw new Error(
      'Stack includes updates, but terminal (TTY) is not attached so we are unable to get a confirmation',
    );
  }
  const { arn } = await prepare(args[1], flag('--change-set-name'), join(flag('--app'), `${args[1]}.json`));
  console.error(`Changeset ${arn} created and waiting in review for manual execution (--no-execute)`);
  console.error(`${args[1]}: deploying... [1/1]\n\n ✅  ${args[1]}\n\nOutputs:\n${args[1]}.Version = old-value`);
  writeFileSync(flag('--outputs-file'), JSON.stringify({ [args[1]]: { Version: 'old-value' } }));
}

async function sam() {
  const [, stack, file] = args;
  const { arn, isEmpty } = await prepare(stack, `samcli-deploy${process.pid}`, file);
  console.log(
    isEmpty ? `No changes to deploy. Stack ${stack} is up to date` : `Changeset created successfully. ${arn}`,
  );
  if (args.includes('--and-a-rival')) await prepare(stack, 'newer', flag('--and-a-rival'));
  if (args.includes('--and-execute')) await call('ExecuteChangeSet', { ChangeSetName: arn });
}

(args[0] === 'sam' ? sam() : cdk()).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
