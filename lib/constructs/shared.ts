import type { IEventBus } from 'aws-cdk-lib/aws-events';
import type { MonitorSettings } from '../names';
import type { Alarms } from './alarms';
import type { OutcomeTable } from './outcome-table';

/** What every part of one monitor is built on. */
export interface Shared {
  /** Of the table and the event bus, and the prefix of rules, alarms and reader roles. */
  readonly name: string;
  readonly settings: MonitorSettings;
  readonly table: OutcomeTable;
  readonly bus: IEventBus;
  readonly alarms: Alarms;
}
