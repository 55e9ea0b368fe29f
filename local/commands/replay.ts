import { resolve } from 'node:path';
import { Command } from 'commander';
import { readHistoryFile } from '../../lib/cli/explain/history-file';
import { renderOutcome, wantsColour } from '../../lib/cli/render';
import type { HistoryRow } from '../cloudformation';
import { replayHistory } from '../replay-history';
import { main } from './command';

async function replay(file: string, { json }: { json?: boolean }): Promise<void> {
  // npm runs scripts from the project's root, wherever it was called from.
  const rows = await readHistoryFile(file === '-' ? file : resolve(process.env.INIT_CWD ?? '', file));
  const outcomes = await replayHistory(
    rows.map((row) => ({ ...row, Timestamp: row.Timestamp?.toISOString() }) as HistoryRow),
  );
  const colour = wantsColour(process.stdout, process.env);
  const text = outcomes.map((outcome) => renderOutcome(outcome, { colour })).join('\n\n');
  console.log(json ? JSON.stringify(outcomes, null, 2) : text || 'This history holds no deploy.');
}

main(
  new Command('npm run -s replay --')
    .description('Pushes a saved history through the monitor on a virtual clock, and prints its outcomes.')
    .argument('<file>', 'the output of `aws cloudformation describe-stack-events`, or - for standard input')
    .option('--json', 'print an array of outcomes, oldest first')
    .action(replay),
);
