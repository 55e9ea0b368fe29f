import type { Entrant } from './arena';
import type { Figures } from './figures';
import { type Charge, totalOf } from './prices';
import { sumOf } from './statistics';
import { targetsFor } from './targets';
import { TOOL_NAMES } from './tools';
import { dollars, listed, seconds, table } from './wording';

type Section<Name extends keyof Figures> = (figures: NonNullable<Figures[Name]>) => string[];

/** The figures as Markdown. */
export function render(figures: Figures): string {
  const { calls, matrix, latency, path, scale, cost, bundles } = figures;
  const targets = targetsFor(figures).map(({ target, measured, met }) => [
    target,
    measured,
    met ? 'met' : '**missed**',
  ]);
  const sections = [
    targets.length > 0 && ['## Targets', table(['Target', 'Measured', 'Result'], targets)],
    calls && callsSection(calls),
    matrix && matrixSection(matrix),
    latency && latencySection(latency),
    path && pathSection(path),
    scale && scaleSection(scale),
    cost && costSection(cost),
    bundles && bundlesSection(bundles),
  ];
  return sections.flatMap((section) => section || []).join('\n\n');
}

const callsSection: Section<'calls'> = ({ lengths, cycleCase, tools }) => [
  '## CloudFormation calls',
  table(
    ['Reads while it deploys', ...Object.entries(lengths).map(([label, ms]) => `${label} (${seconds(ms)})`)],
    tools.map(({ tool, reads }) => [TOOL_NAMES[tool], ...Object.values(reads)]),
  ),
  table(
    [`Preparing through destroying, ${cycleCase}`, 'Calls', 'Of which'],
    tools.map(({ tool, cycle }) => [TOOL_NAMES[tool], sumOf(cycle), listed(cycle)]),
  ),
];

const matrixSection: Section<'matrix'> = (rows) => [
  '## Parallel cycles',
  table(
    ['Tool', 'Wrong results', 'With outputs', 'All done in', 'Calls', 'Throttled'],
    rows.map(({ tool, wrong, withOutputs, cycles, totalMs, calls, throttled }) => [
      TOOL_NAMES[tool],
      listed(wrong) || 0,
      `${withOutputs} of ${cycles}`,
      seconds(totalMs),
      calls,
      throttled,
    ]),
  ),
  ...rows.flatMap(({ tool, examples }) =>
    Object.entries(examples).map(([kind, error]) => `${TOOL_NAMES[tool]} ${kind}: ${JSON.stringify(error)}`),
  ),
];

const latencySection: Section<'latency'> = (rows) => {
  const ours = rows.find(({ eventDelayMs }) => eventDelayMs === 0);
  return [
    '## From the end to the exit',
    table(
      ['Tool', 'Median', 'p95', 'Event delay at which the medians tie'],
      rows.map((row) => [
        nameOf(row),
        seconds(row.endToExit.median),
        seconds(row.endToExit.p95),
        ours && row.eventDelayMs === undefined ? seconds(row.endToExit.median - ours.endToExit.median) : '',
      ]),
    ),
    '## From a failure to its cause',
    table(
      ['Tool', 'Cause on screen', 'Exit', 'The rollback ends'],
      rows.map((row) => [
        nameOf(row),
        ...[row.failureToCause, row.failureToExit, row.rollback].map((spread) =>
          spread ? seconds(spread.median) : '',
        ),
      ]),
    ),
  ];
};

const pathSection: Section<'path'> = (rows) => [
  '## Calls between the last event and the verdict',
  table(
    ['Operation', 'Sequential calls', 'In order'],
    rows.map(({ operation, rounds }) => [operation, rounds.length, rounds.join('; ')]),
  ),
];

const scaleSection: Section<'scale'> = (rows) => [
  '## Work for each deploy',
  table(
    ['Parallel deploys', 'CloudFormation reads', 'Table read units', 'Table write units', 'Transitions', 'Lost'],
    rows.map(({ deploys, cloudFormationReads, readUnits, writeUnits, transitions, lost }) => [
      deploys,
      ...[cloudFormationReads, readUnits, writeUnits, transitions].map((count) => count.toFixed(2)),
      lost,
    ]),
  ),
];

const costSection: Section<'cost'> = ({ perThousandDeploys, idleMonth, activeMetrics }) => [
  '## Cost',
  bill('1,000 updates', perThousandDeploys),
  bill('An idle month', idleMonth),
  `Healthy deploys write ${activeMetrics} custom metrics.`,
];

const bundlesSection: Section<'bundles'> = (rows) => [
  '## Bundles',
  table(
    ['Bundle', 'Size', 'Gzipped', 'Cold import'],
    rows.map(({ name, bytes, gzipBytes, importMs }) => [
      name,
      ...[bytes, gzipBytes].map((size) => `${Math.round(size / 1000)} kB`),
      `${Math.round(importMs)} ms`,
    ]),
  ),
];

function bill(title: string, charges: readonly Charge[]): string {
  const lines = charges.map((line) => [
    line.item,
    Math.round(line.quantity).toLocaleString('en-US'),
    dollars(line.dollars),
  ]);
  return table([title, 'Quantity', 'Cost'], [...lines, ['**Total**', '', `**${dollars(totalOf(charges))}**`]]);
}

function nameOf({ tool, eventDelayMs }: Entrant): string {
  return eventDelayMs ? `${TOOL_NAMES[tool]}, events ${eventDelayMs / 1000} s late` : TOOL_NAMES[tool];
}
