// Runs one tool's jobs in a process apart from the rig, as a CI job would. Takes an Order, and answers with Reports.
import { setTimeout as sleep } from 'node:timers/promises';
import { awsCliDriver, verdictCliDriver } from './drivers/commands';
import { CAUSE, type Driver, type Job, type Outputs } from './drivers/driver';
import { sdkWaiterDriver } from './drivers/sdk-waiter';
import { toolkitDriver, verdictLibraryDriver } from './drivers/toolkit';
import type { Tool } from './tools';

export interface Order {
  readonly tool: Tool;
  readonly jobs: readonly Job[];
  /** Goes on to read the outputs and destroy the stack. */
  readonly wholeCycle?: boolean;
  /** By default, all at once. */
  readonly concurrency?: number;
  /** Between the starts of the first jobs. */
  readonly staggerMs?: number;
}

/** What the tool said about one job, and when, in epoch milliseconds. */
export interface Report {
  readonly stackName: string;
  readonly startedAt: number;
  causeShownAt?: number;
  deployedAt: number;
  deployError?: string;
  outputs?: Outputs;
  destroyError?: string;
  endedAt: number;
}

const DRIVERS: Readonly<Record<Tool, () => Driver>> = {
  'verdict-library': verdictLibraryDriver,
  'verdict-cli': verdictCliDriver,
  toolkit: () => toolkitDriver('toolkit-lib-newest'),
  'toolkit-tuned': () => toolkitDriver('toolkit-lib-newest', true),
  'toolkit-1.38': () => toolkitDriver('toolkit-lib-1.38'),
  'sdk-waiter': sdkWaiterDriver,
  'aws-cli': awsCliDriver,
};

async function runJob(driver: Driver, job: Job, wholeCycle = false): Promise<Report> {
  const report: Report = { stackName: job.stackName, startedAt: Date.now(), deployedAt: 0, endedAt: 0 };
  const screen = (text: string): void => {
    if (text.includes(CAUSE)) report.causeShownAt ??= Date.now();
  };
  const readOutputs = await driver.deploy(job, screen).catch((error: Error) => {
    report.deployError = error.message;
    screen(error.message);
  });
  report.deployedAt = Date.now();
  if (wholeCycle) {
    // Keeps the next call out of the millisecond in which the deploy's are counted.
    await sleep(2);
    report.outputs = await readOutputs?.().catch(() => undefined);
    await driver.destroy(job).catch((error: Error) => {
      report.destroyError = error.message;
    });
  }
  report.endedAt = Date.now();
  return report;
}

async function runOrder({
  tool,
  jobs,
  wholeCycle,
  concurrency = jobs.length,
  staggerMs = 0,
}: Order): Promise<Report[]> {
  const driver = DRIVERS[tool]();
  const waiting = [...jobs];
  const reports: Report[] = [];
  const lanes = Array.from({ length: concurrency }, async (_, lane) => {
    await sleep(lane * staggerMs);
    for (let job = waiting.shift(); job; job = waiting.shift()) reports.push(await runJob(driver, job, wholeCycle));
  });
  await Promise.all(lanes);
  return reports;
}

process.once('disconnect', () => process.exit());
process.once('message', async (order: Order) => process.send?.(await runOrder(order)));
