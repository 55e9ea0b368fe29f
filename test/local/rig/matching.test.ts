import { allows, type Statement } from '../../../local/aws/policy';
import { compilePattern } from '../../../local/events/pattern';

const EVENT = { source: 'aws.cloudformation', resources: ['a', 'b'], detail: { status: 'CREATE_FAILED', count: 1 } };

test.each([
  [{ source: ['other', 'aws.cloudformation'] }, true],
  [{ source: ['aws.cloudformation'], detail: { count: ['1'] } }, false],
  [{ resources: ['b'] }, true],
  [{ detail: { status: [{ suffix: '_FAILED' }] } }, true],
  [{ detail: { status: [{ prefix: 'create' }] } }, false],
  [{ source: [{ wildcard: 'aws.*ion' }] }, true],
  [{ source: [{ wildcard: 'aws.cloud.ormation' }] }, false],
  [{ detail: { status: [{ 'anything-but': { prefix: ['UPDATE', 'CREATE'] } }] } }, false],
  [{ detail: { status: [{ 'anything-but': ['CREATE_COMPLETE'] }] } }, true],
  [{ detail: { missing: [{ 'anything-but': 'a' }] } }, false],
  [{ detail: { missing: [{ exists: false }] } }, true],
  [{ detail: [{ exists: true }] }, false],
  [{ $or: [{ source: ['other'] }, { detail: { count: [1] } }] }, true],
])('the event pattern %j matches: %s', (pattern, expected) => {
  expect(compilePattern(pattern)(EVENT)).toBe(expected);
});

const POLICY: Statement[] = [
  { Effect: 'Allow', Action: 'dynamodb:Get*', Resource: ['table/a', 'table/secret-??'] },
  { Effect: 'Deny', Action: '*', Resource: 'table/secret-42' },
  {
    Effect: 'Allow',
    Action: 'dynamodb:PutItem',
    Resource: 'table/a',
    Condition: { 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': ['SLACK#*'] } },
  },
];

test.each([
  ['dynamodb:GetItem', 'table/a', 'ANY', true],
  ['dynamodb:Query', 'table/a', 'ANY', false],
  ['dynamodb:GetItem', 'table/a/index/b', 'ANY', false],
  ['dynamodb:GetItem', 'table/secret-41', 'ANY', true],
  ['dynamodb:GetItem', 'table/secret-42', 'ANY', false],
  ['dynamodb:PutItem', 'table/a', 'SLACK#OUTBOX', true],
  ['dynamodb:PutItem', 'table/a', 'MONITOR', false],
])('a policy allows %s on %s with the key %s: %s', (action, resource, key, expected) => {
  expect(allows(POLICY, { action, resource, context: { 'dynamodb:leadingkeys': [key] } })).toBe(expected);
});
