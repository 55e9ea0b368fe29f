/** Markup that is safe to embed. Only `html` makes it, so nothing reaches a page unescaped. */
class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };

type Value = Markup | string | number | false | undefined | readonly Value[];

/** A template tag that escapes every value except nested markup. `false` and `undefined` give nothing. */
export function html(parts: TemplateStringsArray, ...values: Value[]): Markup {
  return new Markup(String.raw({ raw: parts }, ...values.map(sourceOf)));
}

function sourceOf(value: Value): string {
  if (value === undefined || value === false) return '';
  if (value instanceof Markup) return value.source;
  if (typeof value === 'object') return value.map(sourceOf).join('');
  return String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
