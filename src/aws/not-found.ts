/** The call's result, or undefined if the service answers with one of these errors. */
export async function unlessNotFound<Output>(
  call: Promise<Output>,
  ...errorNames: readonly string[]
): Promise<Output | undefined> {
  try {
    return await call;
  } catch (error) {
    if (errorNames.includes((error as Error).name)) return undefined;
    throw error;
  }
}
