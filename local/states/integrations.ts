import type { Caller } from '../aws/call';
import type { Gateway } from '../aws/gateway';
import { errorCodeOf, NotModelled } from '../aws/wire';
import type { InvocationResult } from '../lambda/environment';

/** An error whose name Retry and Catch can match. */
export function taskError(name: string, message: string): Error {
  return Object.assign(new Error(message), { name });
}

export interface Integration {
  readonly waitsForToken: boolean;
  call(parameters: unknown): Promise<unknown>;
}

/** What a Task state's `Resource` does. Its calls pass through the gateway, under the state machine's role. */
export function integrationFor(resource: string, gateway: Gateway, caller: Caller, region: string): Integration {
  const send = async <Result>(service: string, prefix: string, action: string, input: unknown): Promise<Result> => {
    const headers = { 'content-type': 'application/json', 'x-amz-target': action };
    const response = await gateway
      .send(caller, { service, region }, { method: 'POST', url: '/', headers, body: JSON.stringify(input) })
      .catch(() => Promise.reject(taskError(`${prefix}.SdkClientException`, 'Unable to execute HTTP request')));
    const body = JSON.parse(response.body.toString());
    const code = errorCodeOf(response);
    if (code) throw taskError(`${prefix}.${code.endsWith('Exception') ? code : `${code}Exception`}`, body.message);
    return body;
  };
  const invoke = async (input: unknown): Promise<unknown> => {
    const result = await send<InvocationResult>('lambda', 'Lambda', 'Invoke', input);
    if (result.error) throw taskError(result.error.errorType, JSON.stringify(result.error));
    return result.payload;
  };

  if (/^arn:[\w-]+:lambda:/.test(resource)) {
    return { waitsForToken: false, call: (Payload) => invoke({ FunctionName: resource, Payload }) };
  }
  if (/:states:::lambda:invoke$/.test(resource)) {
    return { waitsForToken: false, call: async (input) => ({ Payload: await invoke(input), StatusCode: 200 }) };
  }
  const [, first, rest, wait] = /:states:::aws-sdk:dynamodb:(\w)(\w+)(\.waitForTaskToken)?$/.exec(resource) ?? [];
  if (!first) throw new NotModelled(`the integration ${resource}`);
  return { waitsForToken: !!wait, call: (input) => send('dynamodb', 'DynamoDb', first.toUpperCase() + rest, input) };
}
