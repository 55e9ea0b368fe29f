import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { SynthesizedStack } from './template';

const ROOT = join(__dirname, '../..');
const CACHE = join(ROOT, '.cache/rig');
const BUNDLE_STAMP = join(ROOT, 'dist/.bundled');
const BUNDLE_SOURCES = ['lib', 'lambda', 'bin', 'scripts/bundle.mjs', 'package-lock.json'];
const TEMPLATE_SOURCES = ['lib/constructs', 'lib/names.ts', 'bin/app.ts', 'cdk.json', 'package-lock.json'];

/** Functions point at dist/ and not at a copy, so that a template outlives changes to its handlers. */
const ASSETS_IN_PLACE = { 'aws:cdk:enable-asset-metadata': true, 'aws:cdk:disable-asset-staging': true };

interface Manifest {
  readonly artifacts: Record<string, { type: string; environment: string; properties: { templateFile: string } }>;
}

/** The stacks of the project's CDK app, with current bundles. Both steps are skipped when nothing has changed. */
export async function synthesize(
  context: Readonly<Record<string, unknown>>,
  region: string,
): Promise<SynthesizedStack[]> {
  // Jest's global setup has just done it.
  if (!process.env.JEST_WORKER_ID) await bundle();
  const env = {
    CDK_CONTEXT_JSON: JSON.stringify({
      ...readJson<{ context: object }>(ROOT, 'cdk.json').context,
      ...context,
      ...ASSETS_IN_PLACE,
    }),
    // One template serves every account, and every region unless there are others to forward from.
    CDK_DEFAULT_ACCOUNT: undefined,
    CDK_DEFAULT_REGION: context.regions ? region : undefined,
  };
  const hash = createHash('sha256').update(JSON.stringify([ROOT, env]));
  for (const file of filesIn(TEMPLATE_SOURCES)) hash.update(readFileSync(file));
  const cached = join(CACHE, `${hash.digest('hex').slice(0, 24)}.json`);
  if (!existsSync(cached)) await runApp(env, cached);
  return readJson(cached);
}

async function bundle(): Promise<void> {
  const state = String(Math.max(...filesIn(BUNDLE_SOURCES).map((file) => statSync(file).mtimeMs)));
  if (existsSync(BUNDLE_STAMP) && readFileSync(BUNDLE_STAMP, 'utf8') === state) return;
  await node(['scripts/bundle.mjs']);
  writeFileSync(BUNDLE_STAMP, state);
}

async function runApp(env: NodeJS.ProcessEnv, destination: string): Promise<void> {
  mkdirSync(CACHE, { recursive: true });
  const outdir = mkdtempSync(join(CACHE, 'synth-'));
  try {
    await node(['--require', 'tsx/cjs', 'bin/app.ts'], { ...env, CDK_OUTDIR: outdir });
    const stacks = Object.entries(readJson<Manifest>(outdir, 'manifest.json').artifacts)
      .filter(([, { type }]) => type === 'aws:cloudformation:stack')
      .map(([name, { environment, properties }]) => ({
        name,
        region: environment.endsWith('unknown-region') ? undefined : environment.split('/').pop(),
        template: readJson(outdir, properties.templateFile),
      }));
    // Renamed into place, so that another process never reads half a file.
    writeFileSync(join(outdir, 'stacks.json'), JSON.stringify(stacks));
    renameSync(join(outdir, 'stacks.json'), destination);
  } finally {
    rmSync(outdir, { recursive: true, force: true });
  }
}

function node(args: string[], env: NodeJS.ProcessEnv = {}): Promise<void> {
  return new Promise((resolve, reject) => {
    execFile(process.execPath, args, { cwd: ROOT, env: { ...process.env, ...env } }, (error, _stdout, stderr) =>
      error ? reject(new Error(`${args.at(-1)} failed: ${stderr.trim() || error.message}`)) : resolve(),
    );
  });
}

function filesIn(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    const full = join(ROOT, path);
    return statSync(full).isDirectory()
      ? filesIn(
          readdirSync(full)
            .sort()
            .map((name) => join(path, name)),
        )
      : [full];
  });
}

function readJson<T>(...path: string[]): T {
  return JSON.parse(readFileSync(join(...path), 'utf8'));
}
