import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import { type Monitor, type Outcome, readEvents, requireWatched, waitForDeploy, waitForOutputs } from '../lib/client';
import { checkAssumptions, measurements, type Observation } from './assumptions';
import { SmokeStack } from './smoke-stack';
import { FAILING_STEPS, GOOD_STEPS, type Step, summarize } from './steps';

export interface SmokeOptions {
  readonly monitor: Monitor;
  readonly cloudFormation: CloudFormationClient;
  /** For each operation. */
  readonly timeoutMs: number;
  /** Ends the waits, but not the cleanup. */
  readonly signal?: AbortSignal;
  print(line: string): void;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Deploys a good and a failing stack, checks what the monitor says of them, and deletes them. */
export class SmokeRun {
  private readonly observations: Observation[] = [];
  private problems = 0;

  constructor(private readonly options: SmokeOptions) {}

  /** Whether every verdict was right and nothing is left behind. */
  async run(): Promise<boolean> {
    const { monitor, cloudFormation, signal, print } = this.options;
    const prefix = `cfn-verdict-smoke-${randomBytes(4).toString('hex')}`;
    const good = new SmokeStack(cloudFormation, `${prefix}-good`);
    const failing = new SmokeStack(cloudFormation, `${prefix}-failing`);
    const { account, region } = await requireWatched(monitor, good.name, { signal });
    await requireWatched(monitor, failing.name, { signal });

    print(`Deploying ${good.name} and ${failing.name} in account ${account}, ${region}.\n\nVerdicts`);
    await Promise.all([this.exercise(good, GOOD_STEPS), this.exercise(failing, FAILING_STEPS)]);
    this.reportAssumptions();
    print(`\n${this.problems === 0 ? 'Passed, and both stacks are deleted.' : 'FAILED: see above.'}`);
    return this.problems === 0;
  }

  private async exercise(stack: SmokeStack, steps: readonly Step[]): Promise<void> {
    try {
      for (const step of steps) await this.take(stack, step);
    } catch (error) {
      this.problem('NO VERDICT', `${stack.name}: ${messageOf(error)}`);
    }
    await stack.ensureGone().catch((error: unknown) => {
      const command = `aws cloudformation delete-stack --region ${this.options.monitor.region} --stack-name ${stack.name}`;
      this.problem('NOT DELETED', `${stack.name}: ${messageOf(error)} Run: ${command}`);
    });
  }

  private async take(stack: SmokeStack, { start, expected }: Step): Promise<void> {
    const { monitor, signal, print } = this.options;
    signal?.throwIfAborted();
    const token = await start(stack);
    const outcome = await this.verdictOn(stack, token);
    const actual = summarize(outcome);
    if (isDeepStrictEqual(actual, expected)) {
      print(`  right       ${stack.name} ${actual.operation} ${actual.verdict} (${actual.status})`);
    } else {
      this.problem('WRONG', `${stack.name}: expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}`);
    }

    const [read, rows] = await Promise.all([stack.describe(), stack.history()]);
    // Cut where this operation began, so that a later row without the token still counts.
    const history = rows.slice(
      Math.max(
        0,
        rows.findIndex((row) => row.token === token),
      ),
    );
    this.observations.push({ token, outcome, read, history, pushed: await readEvents(monitor, outcome, { signal }) });
  }

  private async verdictOn(stack: SmokeStack, token: string): Promise<Outcome> {
    const { monitor, timeoutMs, signal } = this.options;
    const outcome = await waitForDeploy(monitor, stack.name, { token, timeoutMs, signal });
    const awaitsOutputs = outcome.verdict === 'succeeded' && outcome.outputsState === 'pending';
    return awaitsOutputs ? waitForOutputs(monitor, outcome, { timeoutMs, signal }) : outcome;
  }

  private reportAssumptions(): void {
    const { print } = this.options;
    print('\nAssumptions');
    for (const { assumption, held, counterexamples } of checkAssumptions(this.observations)) {
      const result = held === undefined ? 'not tested' : held ? 'held' : 'BROKEN';
      print(`  ${result.padEnd(11)} ${assumption}`);
      for (const example of counterexamples) print(`${' '.repeat(16)}${example}`);
    }
    for (const line of measurements(this.observations)) print(`  measured    ${line}`);
  }

  private problem(kind: string, text: string): void {
    this.problems++;
    this.options.print(`  ${kind.padEnd(11)} ${text}`);
  }
}
