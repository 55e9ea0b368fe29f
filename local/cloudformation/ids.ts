import { createHash } from 'node:crypto';

/** An account and region. */
export interface Environment {
  readonly account: string;
  readonly region: string;
}

export const DEFAULT_ENVIRONMENT: Environment = { account: '111122223333', region: 'us-east-1' };
export const STACK_TYPE = 'AWS::CloudFormation::Stack';

const STACK_ARN = /^arn:[\w-]+:cloudformation:([\w-]+):(\d{12}):stack\/([^/]+)\/[^/]+$/;

/** Looks random but depends only on `parts`, so that runs repeat exactly. */
export function uuidOf(...parts: unknown[]): string {
  const hex = createHash('sha1').update(JSON.stringify(parts)).digest('hex');
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

/** A repeatable sequence of numbers in [0, 1). */
export function seededRandom(seed: number): () => number {
  let draws = 0;
  return () => Number.parseInt(uuidOf(seed, draws++).slice(0, 8), 16) / 2 ** 32;
}

export function stackArn({ account, region }: Environment, name: string, salt: unknown): string {
  return `arn:aws:cloudformation:${region}:${account}:stack/${name}/${uuidOf(account, region, name, salt)}`;
}

export function isStackArn(text: unknown): text is string {
  return typeof text === 'string' && STACK_ARN.test(text);
}

export function splitStackArn(arn: string): Environment & { readonly name: string } {
  const [, region, account, name] = STACK_ARN.exec(arn) ?? [];
  if (!region || !account || !name) throw new Error(`${JSON.stringify(arn)} is not a stack ARN.`);
  return { account, region, name };
}

/** Named as CloudFormation names what a template leaves unnamed. A nested stack's is its ARN. */
export function newPhysicalId(stackId: string, logicalId: string, type: string, salt: unknown): string {
  const stack = splitStackArn(stackId);
  const name = `${stack.name}-${logicalId}-${uuidOf(stackId, logicalId, salt).slice(-12).toUpperCase()}`;
  return type === STACK_TYPE ? stackArn(stack, name, salt) : name;
}
