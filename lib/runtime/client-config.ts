export const CLIENT_CONFIG = {
  // The SDK waits for ever by default, and one hung socket would use up a whole invocation.
  requestHandler: { connectionTimeout: 2000, requestTimeout: 5000, throwOnRequestTimeout: true },
  cacheMiddleware: true,
} as const;
