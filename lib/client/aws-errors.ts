import { VerdictError } from './errors';

interface SdkError {
  readonly name?: string;
  readonly message?: string;
  readonly code?: string;
  readonly cause?: unknown;
  readonly $metadata?: { readonly httpStatusCode?: number };
}

const NETWORK_FAULT =
  /\b(ECONN(RESET|REFUSED|ABORTED)|EPIPE|ETIMEDOUT|EHOST(UNREACH|DOWN)|ENET(UNREACH|DOWN)|ENOTFOUND|EAI_AGAIN|EADDRNOTAVAIL)\b/;
const WRAPPED_FAULT = /TimeoutError|AggregateError|socket|aborted/;
const TRANSIENT_NAMES = /Throttl|^(ProvisionedThroughputExceeded|RequestLimitExceeded|RequestTimeout|TimeoutError)/;
const INVALID_CREDENTIALS =
  /^(UnrecognizedClient|InvalidClientTokenId|InvalidSignature|SignatureDoesNotMatch|IncompleteSignature)/;

const fieldsOf = (error: unknown): SdkError => (typeof error === 'object' && error !== null ? error : {});

/** A refused connection to a host with several addresses has a code but no message. */
export function messageOf(error: unknown): string {
  const { message, code, name } = fieldsOf(error);
  const text = (message || code || name || String(error)).replace(/^@smithy\/\S+ - (\[ERROR\] )?/, '');
  return text.replace(/\s+/g, ' ').replace(/[. ]+$/, '');
}

/** Whether the same call may well work a moment later. */
export function isTransient(error: unknown): boolean {
  const { name = '', message = '', code = '', cause, $metadata } = fieldsOf(error);
  const status = $metadata?.httpStatusCode ?? 0;
  return (
    NETWORK_FAULT.test(code) ||
    // Inside jest, Node's errors are of another realm, and the SDK keeps only their text.
    (message.startsWith('AWS SDK error wrapper') && (NETWORK_FAULT.test(message) || WRAPPED_FAULT.test(message))) ||
    TRANSIENT_NAMES.test(name) ||
    status === 429 ||
    status >= 500 ||
    // The runner's clock is off. The SDK has learnt AWS's time from this refusal.
    /Signature (expired|not yet current)/.test(message) ||
    (cause !== undefined && isTransient(cause))
  );
}

export function credentialProblem(error: unknown): VerdictError | undefined {
  const { name = '' } = fieldsOf(error);
  const problem = (message: string): VerdictError => new VerdictError('no-access', message, { cause: error });
  if (isTransient(error)) return undefined;
  if (name.startsWith('ExpiredToken')) {
    return problem('The AWS credentials have expired. Sign in again, or give the CI job a longer role session.');
  }
  if (name === 'CredentialsProviderError' || name === 'TokenProviderError') {
    return problem(`No usable AWS credentials (${messageOf(error)}). Sign in, or choose a profile with --profile.`);
  }
  if (INVALID_CREDENTIALS.test(name)) {
    return problem(
      `AWS rejected the credentials (${messageOf(error)}). Check the keys or --profile, and that the region is enabled for the account.`,
    );
  }
  return undefined;
}

/** Words a failed read of the table for the person who has to fix it. */
export function tableProblem(error: unknown, tableName: string, region: string): VerdictError {
  const { name = '' } = fieldsOf(error);
  const table = `table ${tableName} in ${region}`;
  const details = { cause: error };
  if (name === 'ResourceNotFoundException') {
    const fix = 'Deploy the monitor there, or say where it is with --monitor-region, --table or --read-role-arn.';
    return new VerdictError('no-monitor', `No monitor: this account has no ${table}. ${fix}`, details);
  }
  if (name.startsWith('AccessDenied')) {
    const fix =
      'Allow dynamodb:GetItem and dynamodb:Query on it and its indexes, or pass a --read-role-arn that you may assume.';
    return new VerdictError('no-access', `Not allowed to read ${table} (${messageOf(error)}). ${fix}`, details);
  }
  if (isTransient(error)) {
    const fix = 'Check the network, the region and AWS_ENDPOINT_URL.';
    return new VerdictError('unreachable', `Cannot reach ${table} (${messageOf(error)}). ${fix}`, details);
  }
  const fix = 'Check that --table names the table of a cfn-verdict monitor.';
  return (
    credentialProblem(error) ??
    new VerdictError('cannot-tell', `Cannot read ${table} (${messageOf(error)}). ${fix}`, details)
  );
}
