import type { Outcome } from '../lib/client';
import type { SmokeStack } from './smoke-stack';
import { FAILING_RESOURCE, failingTemplate, goodTemplate } from './templates';

/** What is compared of an outcome. */
export type Summary = Pick<Outcome, 'operation' | 'verdict' | 'status' | 'outputs'> & { readonly causes: string[] };

export interface Step {
  /** Resolves to the operation's token. */
  start(stack: SmokeStack): Promise<string>;
  readonly expected: Summary;
}

export function summarize({ operation, verdict, status, causes, outputs }: Outcome): Summary {
  return { operation, verdict, status, causes: causes.map(({ logicalId }) => logicalId), ...(outputs && { outputs }) };
}

const DELETE: Step = {
  start: (stack) => stack.delete(),
  expected: { operation: 'delete', verdict: 'succeeded', status: 'DELETE_COMPLETE', causes: [] },
};

export const GOOD_STEPS: readonly Step[] = [
  {
    start: (stack) => stack.create(goodTemplate(1)),
    expected: {
      operation: 'create',
      verdict: 'succeeded',
      status: 'CREATE_COMPLETE',
      causes: [],
      outputs: { Version: '1' },
    },
  },
  {
    start: (stack) => stack.update(goodTemplate(2)),
    expected: {
      operation: 'update',
      verdict: 'succeeded',
      status: 'UPDATE_COMPLETE',
      causes: [],
      outputs: { Version: '2' },
    },
  },
  DELETE,
];

export const FAILING_STEPS: readonly Step[] = [
  {
    start: (stack) => stack.create(failingTemplate()),
    expected: { operation: 'create', verdict: 'failed', status: 'ROLLBACK_COMPLETE', causes: [FAILING_RESOURCE] },
  },
  DELETE,
];
