import { splitStackArn } from '../ids';
import type { Template } from './template';

export interface Scope {
  readonly stackId: string;
  readonly template: Template;
  readonly parameters: Readonly<Record<string, string>>;
  physicalId(logicalId: string): string;
  attribute(logicalId: string, name: string): string;
  importValue(name: string): string;
}

/** Replaces intrinsic functions by their values. One that is not modelled is left as it is. */
export function resolve(value: unknown, scope: Scope): unknown {
  if (Array.isArray(value)) return value.map((member) => resolve(member, scope));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, member]) => [key, resolve(member, scope)] as const);
  const call = entries.length === 1 ? entries[0] : undefined;
  return (call && evaluate(call[0], call[1], scope)) ?? Object.fromEntries(entries);
}

export function holds(condition: string | undefined, scope: Scope): boolean {
  return condition === undefined || resolve(scope.template.Conditions?.[condition], scope) === true;
}

export function asText(value: unknown): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

function evaluate(name: string, argument: unknown, scope: Scope): unknown {
  const args: unknown[] = Array.isArray(argument) ? argument : [argument];
  const [first, second, third] = args;
  switch (name) {
    case 'Ref':
      return reference(asText(first), scope);
    case 'Fn::GetAtt':
      return reference(args.join('.'), scope);
    case 'Fn::Sub':
      return asText(first).replace(/\$\{([^!}][^}]*)\}/g, (_, variable: string) =>
        asText((second as Record<string, unknown> | undefined)?.[variable] ?? reference(variable, scope)),
      );
    case 'Fn::Join':
      return [second].flat().map(asText).join(asText(first));
    case 'Fn::Split':
      return asText(second).split(asText(first));
    case 'Fn::Select':
      return [second].flat()[Number(first)];
    case 'Fn::FindInMap':
      return scope.template.Mappings?.[asText(first)]?.[asText(second)]?.[asText(third)];
    case 'Fn::ImportValue':
      return scope.importValue(asText(first));
    case 'Fn::If':
      return holds(asText(first), scope) ? second : third;
    case 'Condition':
      return typeof first === 'string' ? holds(first, scope) : undefined;
    case 'Fn::Equals':
      return asText(first) === asText(second);
    case 'Fn::Not':
      return first !== true;
    case 'Fn::And':
      return args.every((member) => member === true);
    case 'Fn::Or':
      return args.includes(true);
    default:
      return undefined;
  }
}

function reference(name: string, scope: Scope): string {
  const stack = splitStackArn(scope.stackId);
  const pseudoParameters: Record<string, string> = {
    'AWS::AccountId': stack.account,
    'AWS::Region': stack.region,
    'AWS::StackName': stack.name,
    'AWS::StackId': scope.stackId,
    'AWS::Partition': 'aws',
    'AWS::URLSuffix': 'amazonaws.com',
    'AWS::NoValue': '',
    'AWS::NotificationARNs': '',
  };
  const [logicalId = '', ...attribute] = name.split('.');
  if (attribute.length > 0) return scope.attribute(logicalId, attribute.join('.'));
  return pseudoParameters[name] ?? scope.parameters[name] ?? scope.physicalId(name);
}
