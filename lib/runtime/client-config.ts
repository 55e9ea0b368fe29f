/** The SDK waits for ever by default, and one hung socket would use up a whole invocation. */
export const CLIENT_CONFIG = {
  requestHandler: { connectionTimeout: 2000, requestTimeout: 5000, throwOnRequestTimeout: true },
} as const;
