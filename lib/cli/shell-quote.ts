const BARE = /^[\w@%+=:,./-]+$/;
const NEEDS_ESCAPES = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]|##\w*\[/u;
const ESCAPED = /[\p{Cc}\p{Bidi_Control}\u2028\u2029'\\#]/gu;

const asBytes = (character: string): string =>
  [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');

/**
 * One shell word on one line. Control characters need `$'…'`; a quote inside it is spelled in octal, so that a shell
 * without that form still sees only a quoted string.
 */
export function shellQuote(text: string): string {
  if (BARE.test(text)) return text;
  if (NEEDS_ESCAPES.test(text)) return `$'${text.replace(ESCAPED, asBytes)}'`;
  return `'${text.replaceAll("'", "'\\''")}'`;
}
