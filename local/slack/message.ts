export interface TextObject {
  readonly type: string;
  readonly text: string;
  readonly verbatim?: boolean;
}

export interface Block {
  readonly type: string;
  readonly block_id?: string;
  readonly text?: TextObject;
  readonly fields?: readonly TextObject[];
  readonly elements?: readonly TextObject[];
}

export interface Content {
  readonly text: string;
  readonly blocks: readonly Block[];
}

/** A message as the channel shows it now. */
export interface SlackMessage {
  readonly channel: string;
  readonly ts: string;
  readonly threadTs?: string;
  /** A thread reply that is also shown in the channel. */
  readonly broadcast?: boolean;
  readonly postedAt: number;
  text: string;
  blocks: readonly Block[];
  /** What it has said, oldest first. */
  readonly versions: Content[];
}

export function textObjects({ text, fields = [], elements = [] }: Block): TextObject[] {
  return [...(text ? [text] : []), ...fields, ...elements];
}

/** Roughly what a reader sees, for a terminal. */
export function messageAsText({ text, blocks }: Content): string {
  if (blocks.length === 0) return readable(text);
  const shown = (object: TextObject): string => (object.type === 'mrkdwn' ? readable(object.text) : object.text);
  return blocks
    .map((block) =>
      textObjects(block)
        .map(shown)
        .join(block.elements ? '  ' : '\n'),
    )
    .join('\n');
}

function readable(mrkdwn: string): string {
  return mrkdwn
    .replace(/<[^<>|]*\|([^<>]*)>/g, '$1')
    .replace(/<[!@](?:subteam\^)?([^<>]*)>/g, '@$1')
    .replace(/(^|\s)\*([^*\n]+)\*(?=\s|$)/g, '$1$2')
    .replace(/```\n?|`/g, '')
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&')
    .trimEnd();
}

/** Whom Slack would notify: explicit mentions, and bare ones wherever automatic parsing is left on. */
export function mentionsIn({ text, blocks }: Content): string[] {
  const objects = [{ type: 'mrkdwn', text, verbatim: true }, ...blocks.flatMap(textObjects)];
  const found = objects
    .filter(({ type }) => type === 'mrkdwn')
    .flatMap((object) => [
      ...(object.text.match(/<(?:@|!(?!date\^))[^<>]*>/g) ?? []),
      ...(object.verbatim ? [] : (object.text.match(/@(?:here|channel|everyone)\b/g) ?? [])),
    ]);
  return [...new Set(found)];
}
