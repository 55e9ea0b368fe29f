import { Gateway } from './aws/gateway';
import type { Statement } from './aws/policy';
import { secretsManagerService } from './aws/secrets-manager';
import type { RigClock } from './clock/rig-clock';
import { dynamoDbService } from './dynamodb/service';
import type { Table } from './dynamodb/table';
import { EventBridge } from './events/event-bridge';
import type { Schedule } from './events/schedule';
import { type LambdaFunction, lambdaService } from './lambda/lambda-function';
import { Recorder } from './recorder';
import type { Queue } from './sqs/queue';
import { sqsService } from './sqs/service';
import { StepFunctions } from './states/step-functions';

export interface Role {
  readonly arn: string;
  readonly policy: Statement[];
  /** Who may assume it. Without this, anyone. */
  readonly trust?: readonly Statement[];
}

/** The services that a template is deployed onto, for all accounts and regions. Resources are held by ARN. */
export class Cloud {
  readonly roles = new Map<string, Role>();
  readonly tables = new Map<string, Table>();
  readonly queues = new Map<string, Queue>();
  readonly functions = new Map<string, LambdaFunction>();
  readonly secrets = new Map<string, string>();
  readonly schedules: Schedule[] = [];
  readonly eventBridge = new EventBridge(this);
  readonly stepFunctions = new StepFunctions(this);
  readonly recorder: Recorder;
  readonly gateway: Gateway;

  constructor(
    readonly clock: RigClock,
    readonly random: () => number,
    readonly lambdaConcurrency: number,
  ) {
    this.recorder = new Recorder(clock);
    this.gateway = new Gateway(clock, this.recorder);
    this.gateway.services
      .set('dynamodb', dynamoDbService(this.tables, clock))
      .set('events', this.eventBridge.service())
      .set('lambda', lambdaService(this))
      .set('secretsmanager', secretsManagerService(this.secrets))
      .set('sqs', sqsService(this))
      .set('states', this.stepFunctions.service());
  }

  stirSchedules(): void {
    for (const schedule of this.schedules) schedule.stir();
  }
}
