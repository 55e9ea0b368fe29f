import { Duration } from 'aws-cdk-lib';
import { Alarm, ComparisonOperator, type Metric, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';

export interface AlarmSpec {
  /** Follows the monitor's name in the alarm's name, and heads its entry in docs/operations.md. */
  readonly name: string;
  readonly description: string;
  readonly metric: Metric;
  /** @default 1 */
  readonly threshold?: number;
  /** @default one minute */
  readonly period?: Duration;
  /** How many periods in a row the metric must be at the threshold or above. @default 1 */
  readonly periods?: number;
}

/** The alarms of one region, named and routed alike. */
export class Alarms {
  readonly all: Alarm[] = [];

  constructor(
    private readonly monitorName: string,
    private readonly topics: readonly ITopic[],
  ) {}

  add(scope: Construct, id: string, spec: AlarmSpec): void {
    const { name, description, metric, threshold = 1, period = Duration.minutes(1), periods = 1 } = spec;
    const alarm = new Alarm(scope, id, {
      alarmName: `${this.monitorName}-${name}`,
      alarmDescription: `${description} See "${name}" in cfn-verdict's docs/operations.md.`,
      metric: metric.with({ period }),
      threshold,
      comparisonOperator: ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD,
      evaluationPeriods: periods,
      // A quiet account reports nothing, and that is healthy.
      treatMissingData: TreatMissingData.NOT_BREACHING,
    });
    alarm.addAlarmAction(...this.topics.map((topic) => new SnsAction(topic)));
    this.all.push(alarm);
  }
}
