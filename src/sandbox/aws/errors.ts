/** An error as the SDK would raise it. Its name and status decide whether the SDK retries. */
export function awsError(name: string, message: string, httpStatusCode = 400): Error {
  return Object.assign(new Error(message), {
    name,
    $fault: httpStatusCode < 500 ? 'client' : 'server',
    $metadata: { httpStatusCode },
  });
}

export function isAwsError(error: unknown): error is Error {
  return typeof error === 'object' && error !== null && '$fault' in error;
}
