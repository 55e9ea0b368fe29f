// Terminal escapes begin with a control character. The others here reorder or hide what follows them.
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\u200b\ufeff]/gu;

/**
 * Makes text from AWS or a file safe to print anywhere in a line of a log: one line, no terminal escapes, and nothing
 * that a CI runner would obey. GitHub reads `::name::` at the start of a line, and `##[name]` anywhere in it, as
 * Azure Pipelines does `##vso[` and TeamCity `##teamcity[`.
 */
export function plainText(text: string): string {
  return text
    .replace(/[\s\u0085]+/g, ' ')
    .replace(UNPRINTABLE, '\ufffd')
    .trim()
    .replace(/^::/, ': :')
    .replace(/##(?=(?:vso|teamcity)?\[)/gi, '## ');
}
