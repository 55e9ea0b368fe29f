// Wait conditions and their handles exist only inside CloudFormation, so they cost nothing and need no permissions.

const HANDLE = { Type: 'AWS::CloudFormation::WaitConditionHandle' };

export const FAILING_RESOURCE = 'NeverSignalled';

/** Each version has one more resource than the last, and says which it is in its `Version` output. */
export function goodTemplate(version: number): string {
  return JSON.stringify({
    Description: 'A cfn-verdict smoke test. Safe to delete.',
    Resources: Object.fromEntries(Array.from({ length: version }, (_, index) => [`Handle${index + 1}`, HANDLE])),
    Outputs: { Version: { Value: String(version) } },
  });
}

export function failingTemplate(): string {
  return JSON.stringify({
    Description: 'A cfn-verdict smoke test that fails on purpose. Safe to delete.',
    Resources: {
      Handle: HANDLE,
      [FAILING_RESOURCE]: {
        Type: 'AWS::CloudFormation::WaitCondition',
        Properties: { Handle: { Ref: 'Handle' }, Timeout: '1' },
      },
    },
  });
}
