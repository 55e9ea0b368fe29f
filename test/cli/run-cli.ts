import { spawn } from 'node:child_process';
import { join } from 'node:path';

export interface CliOptions {
  readonly endpoint: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly cwd?: string;
  readonly input?: string | Buffer;
  /** Another script to run with Node, in place of the built CLI. */
  readonly script?: string;
}

export interface CliResult {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
  json(): any;
}

export interface RunningCli {
  readonly done: Promise<CliResult>;
  /** Resolves once stdout or stderr has shown this, and rejects if the process ends first. */
  waitFor(text: string | RegExp): Promise<void>;
  kill(signal?: NodeJS.Signals): void;
  isRunning(): boolean;
}

export const CLI = join(__dirname, '../../dist/cli/cfn-verdict.js');

/** An environment in which an AWS tool can reach nothing but the endpoint. */
export function awsEnv(endpoint: string): NodeJS.ProcessEnv {
  return {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    AWS_ENDPOINT_URL: endpoint,
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'dummy',
    AWS_SECRET_ACCESS_KEY: 'dummy',
    AWS_CONFIG_FILE: join(__dirname, 'no-such-file'),
    AWS_SHARED_CREDENTIALS_FILE: join(__dirname, 'no-such-file'),
    AWS_EC2_METADATA_DISABLED: 'true',
  };
}

export function startCli(args: readonly string[], { endpoint, env, cwd, input, script = CLI }: CliOptions): RunningCli {
  const child = spawn(process.execPath, [script, ...args], { cwd, env: { ...awsEnv(endpoint), ...env } });
  child.stdin.on('error', () => undefined).end(input);
  const printed = { stdout: '', stderr: '' };
  const watchers = new Set<() => void>();
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      printed[name] += text;
      for (const watcher of watchers) watcher();
    });
  }
  const done = new Promise<CliResult>((resolve, reject) => {
    child.on('error', reject);
    child.on('close', (code) => resolve({ code, ...printed, json: () => JSON.parse(printed.stdout) }));
  });

  const waitFor = (text: string | RegExp): Promise<void> =>
    new Promise((resolve, reject) => {
      const look = (): void => {
        const all = `${printed.stdout}\n${printed.stderr}`;
        if (typeof text === 'string' ? all.includes(text) : text.test(all)) resolve();
      };
      watchers.add(look);
      look();
      done.then(
        ({ code, stdout, stderr }) => reject(new Error(`Exit ${code} without ${text}:\n${stdout}${stderr}`)),
        reject,
      );
    });

  return {
    done,
    waitFor,
    kill: (signal) => void child.kill(signal),
    isRunning: () => child.exitCode === null && child.signalCode === null,
  };
}

export function runCli(args: readonly string[], options: CliOptions): Promise<CliResult> {
  return startCli(args, options).done;
}
