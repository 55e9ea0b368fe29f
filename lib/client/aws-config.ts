import type { DynamoDBClientConfig } from '@aws-sdk/client-dynamodb';

export type AwsCredentials = NonNullable<DynamoDBClientConfig['credentials']>;

export interface AwsOptions {
  /** A profile from the shared AWS config files. */
  readonly profile?: string;
  /** @default the SDK's credential chain */
  readonly credentials?: AwsCredentials;
  /** @default AWS's own, or `AWS_ENDPOINT_URL` */
  readonly endpoint?: string;
}

export interface ClientConfig extends AwsOptions {
  readonly requestHandler: {
    readonly connectionTimeout: number;
    readonly requestTimeout: number;
    readonly socketTimeout: number;
    readonly throwOnRequestTimeout: boolean;
  };
}

/** Settings for any SDK client. By itself the SDK would wait minutes on a connection that has gone dead. */
export function clientConfig({ profile, credentials, endpoint }: AwsOptions, timeoutMs: number = 30_000): ClientConfig {
  return {
    ...(profile && { profile }),
    ...(credentials && { credentials }),
    ...(endpoint && { endpoint }),
    requestHandler: {
      connectionTimeout: timeoutMs,
      requestTimeout: timeoutMs,
      socketTimeout: timeoutMs,
      throwOnRequestTimeout: true,
    },
  };
}
