import { AwsError } from '../../aws/wire';
import type { Environment } from '../ids';

export interface WireRequest {
  readonly method?: string;
  readonly url?: string;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: string | Buffer;
  /** A label for the call log. */
  readonly caller?: string;
  /** Overrides the account that the request's key belongs to. */
  readonly account?: string;
}

export interface WireResponse {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: string | Buffer;
}

/** The flat form fields of an AWS Query request. */
export type Params = Readonly<Record<string, string | undefined>>;

/** One call, as an action sees it. */
export interface Call extends Environment {
  readonly params: Params;
  /** Set when a fault makes the answer stale. */
  readonly asOf?: number;
}

/** Returns the result's members, or nothing for an action without a result. */
export type Action = (call: Call) => object | undefined;

export function invalid(message: string): AwsError {
  return new AwsError('ValidationError', message);
}

export function required(params: Params, name: string): string {
  const value = params[name];
  if (value) return value;
  throw invalid(
    `1 validation error detected: Value null at '${name}' failed to satisfy constraint: Member must not be null`,
  );
}

/** `Name.member.1`, `Name.member.2` and so on. */
export function listParam(params: Params, name: string, field = ''): string[] {
  const values: string[] = [];
  for (let index = 1; ; index++) {
    const value = params[`${name}.member.${index}${field && `.${field}`}`];
    if (value === undefined) return values;
    values.push(value);
  }
}

export function header(request: WireRequest, name: string): string | undefined {
  return Object.entries(request.headers)
    .find(([key]) => key.toLowerCase() === name)?.[1]
    ?.toString();
}

export function xmlResponse(status: number, root: string, members: object, requestId: string): WireResponse {
  return {
    status,
    headers: { 'content-type': 'text/xml', 'x-amzn-requestid': requestId },
    body: `<${root}>${toXml(members)}</${root}>`,
  };
}

export function queryResult(action: string, result: object | undefined, requestId: string): WireResponse {
  const members = { [`${action}Result`]: result, ResponseMetadata: { RequestId: requestId } };
  return xmlResponse(200, `${action}Response`, members, requestId);
}

export function queryError({ status, code, message }: AwsError, requestId: string): WireResponse {
  const error = { Type: status < 500 ? 'Sender' : 'Receiver', Code: code, Message: message };
  return xmlResponse(status, 'ErrorResponse', { Error: error, RequestId: requestId }, requestId);
}

export function toXml(value: unknown): string {
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map((member) => `<member>${toXml(member)}</member>`).join('');
  if (typeof value !== 'object' || value === null) {
    return String(value).replace(/[&<>\r]/g, (character) => `&#${character.charCodeAt(0)};`);
  }
  return Object.entries(value)
    .map(([name, member]) => (member === undefined ? '' : `<${name}>${toXml(member)}</${name}>`))
    .join('');
}
