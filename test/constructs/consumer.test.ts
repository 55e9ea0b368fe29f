import { Duration, Stack } from 'aws-cdk-lib';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import { AccountPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { actionsOf, consumerMonitor, onlyResource, resourcesOf } from './synthesize';

describe("in someone else's app, with no account or region", () => {
  const monitor = consumerMonitor((scope) => ({
    encryptionKey: new Key(scope, 'Key'),
    alarmTopics: [new Topic(scope, 'Oncall')],
  }));
  const stack = Stack.of(monitor);
  monitor.grantRead(new Role(stack, 'Ci', { assumedBy: new AccountPrincipal('444455556666') }));
  monitor.onOutcome('Failures', {
    verdicts: ['failed', 'unknown'],
    eventPattern: { detail: { stackName: [{ prefix: 'prod-' }] } },
    target: new SqsQueue(new Queue(stack, 'Tickets')),
  });

  test('grantRead allows reading the table and its key, and nothing else', () => {
    expect(actionsOf(stack, 'Ci')).toEqual(['dynamodb:GetItem', 'dynamodb:Query', 'kms:Decrypt']);
  });

  test("onOutcome matches ended deploys on the monitor's bus, narrowed as asked", () => {
    expect(onlyResource(stack, 'Events::Rule', 'MonitorFailures').Properties).toMatchObject({
      EventBusName: { Ref: onlyResource(stack, 'Events::EventBus').id },
      EventPattern: {
        source: ['cfn-verdict'],
        'detail-type': ['Deploy Outcome'],
        detail: { verdict: ['failed', 'unknown'], stackName: [{ prefix: 'prod-' }] },
      },
      Targets: [{ Arn: { 'Fn::GetAtt': [expect.stringMatching(/^Tickets/), 'Arn'] } }],
    });
  });

  test("the app's own topic gets every alarm", () => {
    const topic = { Ref: onlyResource(stack, 'SNS::Topic').id };
    const actions = resourcesOf(stack, 'CloudWatch::Alarm').map(({ Properties }) => Properties.AlarmActions);
    expect(actions).toEqual(monitor.alarms.map(() => [topic]));
  });

  test('metrics name the monitor and no stack, and take options', () => {
    const service = 'cfn-verdict';
    expect(
      [
        monitor.metricOutcomes('failed', { period: Duration.hours(1) }),
        monitor.metricReads('silence'),
        monitor.metricStaleReads(),
        monitor.metricVerdictLatency(),
        monitor.metricVerdictLatency({ statistic: 'p50' }),
      ].map((m) => [m.namespace, m.metricName, m.dimensions, m.statistic, m.period.toMinutes()]),
    ).toEqual([
      ['cfn-verdict', 'Outcomes', { service, verdict: 'failed' }, 'Sum', 60],
      ['cfn-verdict', 'Reads', { service, reason: 'silence' }, 'Sum', 5],
      ['cfn-verdict', 'StaleReads', { service }, 'Sum', 5],
      ['cfn-verdict', 'VerdictLatency', { service }, 'p99', 5],
      ['cfn-verdict', 'VerdictLatency', { service }, 'p50', 5],
    ]);
  });
});

test('grantRead to a principal that has no policy fails, rather than granting nothing', () => {
  expect(() => consumerMonitor().grantRead(new AccountPrincipal('444455556666'))).toThrow(/could not be added/);
});

test('other regions need only the region to be known, not the account', () => {
  const [forwarder] = consumerMonitor(() => ({ regions: ['eu-west-1'] }), { region: 'us-east-1' }).forwardingStacks;
  expect(onlyResource(forwarder as Stack, 'Events::Rule').Properties.EventPattern.account).toEqual([
    { Ref: 'AWS::AccountId' },
  ]);
});
