// Slack's limits on a message. Kept apart from the product's own constants, so that each checks the other.
import type { Block, Content, TextObject } from './message';

const MAX_BLOCKS = 50;
/** Slack splits a longer post and refuses a longer edit. */
const MAX_TEXT = 4000;
/** Not documented: `msg_blocks_too_long` has been reported from about this size. */
const MAX_BLOCKS_JSON = 13_000;

export interface Violation {
  readonly error: 'no_text' | 'msg_too_long' | 'msg_blocks_too_long' | 'invalid_blocks';
  readonly detail: string;
}

export function findViolation({ text, blocks }: Content): Violation | undefined {
  if (!Array.isArray(blocks)) return { error: 'invalid_blocks', detail: 'blocks must be an array' };
  if (!text && blocks.length === 0) return { error: 'no_text', detail: 'neither text nor blocks' };
  if (text.length > MAX_TEXT) return { error: 'msg_too_long', detail: `text has ${text.length} characters` };
  if (blocks.length > MAX_BLOCKS) return { error: 'invalid_blocks', detail: `${blocks.length} blocks` };
  for (const [index, block] of blocks.entries()) {
    const problem = blockProblem(block);
    if (problem) return { error: 'invalid_blocks', detail: `/blocks/${index}: ${problem}` };
  }
  const size = JSON.stringify(blocks).length;
  return size > MAX_BLOCKS_JSON ? { error: 'msg_blocks_too_long', detail: `${size} characters` } : undefined;
}

function blockProblem(block: Block): string | undefined {
  if ((block?.block_id?.length ?? 0) > 255) return 'block_id is over 255 characters';
  switch (block?.type) {
    case 'divider':
      return undefined;
    case 'header':
      return block.text?.type === 'plain_text' ? textProblem(block.text, 150) : 'a header takes plain_text';
    case 'section':
      if (!block.text && !block.fields) return 'a section needs text or fields';
      return (block.text && textProblem(block.text, 3000)) ?? (block.fields && listProblem(block.fields, 2000));
    case 'context':
      return listProblem(block.elements ?? [], 3000);
    default:
      return `the stand-in does not model blocks of type ${block?.type}`;
  }
}

function listProblem(objects: readonly TextObject[], maxLength: number): string | undefined {
  if (objects.length < 1 || objects.length > 10) return `${objects.length} items, where 1 to 10 are allowed`;
  return objects.map((object) => textProblem(object, maxLength)).find(Boolean);
}

function textProblem({ type, text, verbatim }: TextObject, maxLength: number): string | undefined {
  if (type !== 'mrkdwn' && type !== 'plain_text') return `unknown text type ${type}`;
  if (type === 'plain_text' && verbatim !== undefined) return 'verbatim is only for mrkdwn';
  if (typeof text !== 'string' || text.length < 1) return 'empty text';
  if (/\p{Surrogate}/u.test(text)) return 'half of a surrogate pair';
  return text.length > maxLength ? `text has ${text.length} characters, over ${maxLength}` : undefined;
}
