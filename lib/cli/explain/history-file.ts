import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { StackEvent as HistoryRow } from '@aws-sdk/client-cloudformation';
import { HistoryFileError, HOW_TO_SAVE } from './history-file-error';
import { oldestFirst } from './history-order';
import { toHistoryRows } from './history-rows';

export const MAX_FILE_BYTES = 100 * 1024 * 1024;

const FILE_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file.',
  ENOTDIR: 'there is no such file.',
  EISDIR: 'it is a directory.',
  EACCES: 'permission denied.',
};

/** Reads saved `describe-stack-events` output from a path, or from `stdin` when the path is `-`. Oldest row first. */
export async function readHistoryFile(
  path: string,
  stdin: AsyncIterable<Buffer | string> = process.stdin,
): Promise<HistoryRow[]> {
  try {
    if (path !== '-') refuseIfTooLarge((await stat(path)).size);
    const bytes = await collect(path === '-' ? stdin : createReadStream(path));
    return oldestFirst(toHistoryRows(parseJson(decode(bytes))));
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    const name = path === '-' ? 'standard input' : path;
    throw new HistoryFileError(`Cannot read ${name}: ${FILE_PROBLEMS[code] ?? message}`, { cause: error });
  }
}

/** Counts as it reads, because a pipe has no size to ask for. */
async function collect(source: AsyncIterable<Buffer | string>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source) {
    const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    size += bytes.length;
    refuseIfTooLarge(size);
    chunks.push(bytes);
  }
  return Buffer.concat(chunks);
}

function refuseIfTooLarge(size: number): void {
  if (size > MAX_FILE_BYTES) {
    throw new HistoryFileError('it is over 100 MB. Save only the newest events, for example with --max-items 5000.');
  }
}

function decode(bytes: Buffer): string {
  if (bytes[0] === 0x1f && bytes[1] === 0x8b)
    throw new HistoryFileError('it is compressed with gzip. Unpack it first.');
  if (bytes.subarray(0, 4).equals(Buffer.from('PK\x03\x04')))
    throw new HistoryFileError('it is a zip archive. Unpack it first.');
  // JSON begins with ASCII, so a zero byte gives UTF-16 away even without a byte order mark.
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || bytes[1] === 0) return new TextDecoder('utf-16le').decode(bytes);
  if ((bytes[0] === 0xfe && bytes[1] === 0xff) || bytes[0] === 0) return new TextDecoder('utf-16be').decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    // What the AWS CLI writes through cmd.exe on a Western Windows.
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

const OTHER_FORMATS: readonly (readonly [RegExp, string])[] = [
  [/^$/, 'it is empty'],
  [
    /^(?:aws: \[ERROR\]: )?An error occurred|^Unable to locate credentials/,
    'it holds an error from the AWS CLI, not events',
  ],
  [/^STACKEVENTS\t/, "it is the AWS CLI's text output"],
  [/^-{5,}\s+\|/, "it is the AWS CLI's table output"],
  [/^(?:- )?StackEvents:/, 'it is YAML'],
  [/^</, 'it is XML or HTML'],
];

/** One value for each JSON document in the text. */
function parseJson(text: string): unknown[] {
  const trimmed = text.trim();
  try {
    return [JSON.parse(trimmed)];
  } catch (error) {
    const documents = parseAppended(trimmed);
    if (documents) return documents;
    const opening = trimmed.slice(0, 500);
    const format = OTHER_FORMATS.find(([pattern]) => pattern.test(opening))?.[1];
    throw new HistoryFileError(`${format ?? describeBadJson(trimmed, error as Error)}. ${HOW_TO_SAVE}`);
  }
}

/** Several stacks' output appended with `>>`, or one event a line from `jq -c`: each begins in the first column. */
function parseAppended(text: string): unknown[] | undefined {
  try {
    return text.split(/(?<=[}\]])[\r\n\ufeff]+(?=[{[])/).map((document) => JSON.parse(document));
  } catch {
    return undefined;
  }
}

function describeBadJson(text: string, { message }: Error): string {
  if (!/^[{[]/.test(text)) return `it is not JSON: it begins ${JSON.stringify(text.slice(0, 40))}`;
  const position = /position (\d+)/.exec(message)?.[1];
  if (message.includes('end of JSON') || Number(position) >= text.length) return 'the JSON is cut off before its end';
  const line = position && text.slice(0, Number(position)).split('\n').length;
  return `it is not valid JSON${line ? ` at line ${line}` : ''} (${message})`;
}
