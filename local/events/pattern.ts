import { asList, isRecord, NotModelled } from '../aws/wire';

export type Matcher = (value: unknown) => boolean;

/** Compiles an EventBridge event pattern. Throws on an operator that is not modelled. */
export function compilePattern(pattern: unknown): Matcher {
  if (!isRecord(pattern) || Object.keys(pattern).length === 0) throw invalid(pattern);
  const fields = Object.entries(pattern).map(([name, rule]): Matcher => {
    if (name === '$or') return anyOf(asList(rule).map(compilePattern));
    const matches = Array.isArray(rule) ? compileLeaf(rule) : compilePattern(rule);
    return (parent) => {
      const value = isRecord(parent) ? parent[name] : undefined;
      return Array.isArray(value) && value.length > 0 ? value.some(matches) : matches(value);
    };
  });
  return (event) => fields.every((matches) => matches(event));
}

function compileLeaf(alternatives: readonly unknown[]): Matcher {
  if (alternatives.length === 0) throw invalid(alternatives);
  return anyOf(alternatives.map(compileTest));
}

function compileTest(test: unknown): Matcher {
  if (!isRecord(test)) return (value) => value === test;
  const [[operator, operand] = [], ...others] = Object.entries(test);
  if (others.length > 0) throw invalid(test);
  if (operator === 'exists') return (value) => isLeaf(value) === operand;
  if (operator === 'anything-but') {
    const tests = isRecord(operand)
      ? Object.entries(operand).flatMap(([name, values]) => asList(values).map((value) => ({ [name]: value })))
      : asList(operand);
    const excluded = compileLeaf(tests);
    return (value) => isLeaf(value) && !excluded(value);
  }
  if (typeof operand === 'string') {
    if (operator === 'prefix') return (value) => typeof value === 'string' && value.startsWith(operand);
    if (operator === 'suffix') return (value) => typeof value === 'string' && value.endsWith(operand);
    if (operator === 'wildcard' && !/\*\*|\\/.test(operand)) {
      const parts = operand.split('*').map((part) => part.replace(/[^\w]/g, '\\$&'));
      const expression = new RegExp(`^${parts.join('.*')}$`, 's');
      return (value) => typeof value === 'string' && expression.test(value);
    }
  }
  throw invalid(test);
}

const isLeaf = (value: unknown): boolean => value === null || (value !== undefined && typeof value !== 'object');
const anyOf =
  (matchers: readonly Matcher[]): Matcher =>
  (value) =>
    matchers.some((matches) => matches(value));
const invalid = (part: unknown): Error => new NotModelled(`${JSON.stringify(part)} in an event pattern`);
