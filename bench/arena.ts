import { fork } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';
import { join } from 'node:path';
import type { CallRecord, HistoryRow, StackView } from '../local/cloudformation';
import { splitStackArn } from '../local/cloudformation/ids';
import { isStackRow, timeOf } from '../local/cloudformation/timeline/rows';
import { type Rig, startRig } from '../local/rig';
import { type Subject, uploadChildTemplate } from './apps';
import type { Settings } from './settings';
import { needsMonitor, type Tool } from './tools';
import type { Order, Report } from './worker';

/** A tool in an account of its own, so that it meets the rate limits alone. */
export interface Entrant {
  readonly tool: Tool;
  /** How long EventBridge takes to deliver the account's events. */
  readonly eventDelayMs?: number;
}

/** What a tool reported, beside what happened. */
export interface Trial extends Report {
  /** Absent if the tool never got as far as making it. */
  readonly stack?: StackView;
  /** When the deploy reached its last status. */
  readonly deployEndedAt?: number;
}

/** Real change sets take seconds to create. Instant ones would flatter the tools that use them, ours included. */
const CHANGE_SET_MS = 3000;

/** One rig in real time, and one CloudFormation stand-in, for all the entrants of a measure. */
export class Arena {
  private readonly stackIds = new Map<string, string>();

  private constructor(
    readonly rig: Rig,
    private readonly entrants: readonly Entrant[],
    private readonly settings: Settings,
  ) {
    rig.onEvent(({ account, detail }) => {
      this.stackIds.set(`${account} ${splitStackArn(detail['stack-id']).name}`, detail['stack-id']);
      return [entrants.find((entrant) => accountOf(entrants, entrant) === account)?.eventDelayMs ?? 0];
    });
  }

  static async open(entrants: readonly Entrant[], subjects: readonly Subject[], settings: Settings): Promise<Arena> {
    const [account, ...otherAccounts] = entrants
      .filter(({ tool }) => needsMonitor(tool))
      .map((entrant) => accountOf(entrants, entrant));
    const rig = await startRig({ clock: 'real', seed: settings.seed, account, otherAccounts });
    rig.cloudFormation.changeSetMs = CHANGE_SET_MS;
    rig.cloudFormation.durations = ({ stackName, kind }) => {
      const subject = subjects.find((candidate) => candidate.stackName === stackName);
      return (kind === 'delete' ? subject?.destroyMs : subject?.deployMs) ?? 0;
    };
    uploadChildTemplate(rig.cloudFormation);
    return new Arena(rig, entrants, settings);
  }

  async run(entrant: Entrant, order: Omit<Order, 'tool'>): Promise<Trial[]> {
    const account = accountOf(this.entrants, entrant);
    const reports = await inWorker(
      { ...order, tool: entrant.tool },
      isolatedEnv(this.rig, this.settings.folder, account),
      this.settings.sizes.toolNiceness,
    );
    return reports.map((report) => {
      const stackId = this.stackIds.get(`${account} ${report.stackName}`);
      const stack = stackId ? this.rig.cloudFormation.stack(stackId) : undefined;
      const end = stack?.rows.find(endsDeploy);
      return { ...report, stack, deployEndedAt: end && timeOf(end) };
    });
  }

  /** The CloudFormation calls in an entrant's account: the monitor's too, and throttled ones. */
  callsOf(entrant: Entrant): CallRecord[] {
    return this.rig.cloudFormation.callsTo().filter(({ account }) => account === accountOf(this.entrants, entrant));
  }
}

/** Nothing of the user's AWS or CDK set-up gets through, so no tool can reach a real account. */
export function isolatedEnv(rig: Rig, folder: string, account?: string): NodeJS.ProcessEnv {
  const home = mkdtempSync(join(folder, 'home-'));
  return {
    ...rig.env({ account }),
    PATH: process.env.PATH,
    HOME: home,
    CDK_HOME: home,
    CDK_S3_FORCE_PATH_STYLE: 'true',
    NODE_NO_WARNINGS: '1',
  };
}

/** For measures of healthy deploys, where a failure would make the figure meaningless. */
export function requireSuccess(tool: Tool, trials: readonly Trial[]): void {
  const error = trials.map((trial) => trial.deployError ?? trial.destroyError).find(Boolean);
  if (error) throw new Error(`${tool} failed a healthy deploy: ${error}`);
}

function accountOf(entrants: readonly Entrant[], entrant: Entrant): string {
  return String(100_000_000_001 + entrants.indexOf(entrant));
}

function endsDeploy(row: HistoryRow): boolean {
  return isStackRow(row) && ['CREATE_COMPLETE', 'ROLLBACK_COMPLETE'].includes(row.ResourceStatus);
}

function inWorker(order: Order, env: NodeJS.ProcessEnv, niceness: number): Promise<Report[]> {
  const worker = fork(join(__dirname, 'worker.ts'), { env, stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
  if (worker.pid && niceness > getPriority()) setPriority(worker.pid, niceness);
  worker.send(order);
  return new Promise((resolve, reject) => {
    worker.once('exit', (code) => reject(new Error(`The worker for ${order.tool} exited with ${code}.`)));
    worker.once('message', (reports) => {
      resolve(reports as Report[]);
      worker.disconnect();
    });
  });
}
