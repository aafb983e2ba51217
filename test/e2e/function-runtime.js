// Stands in for Lambda's runtime: it loads a handler as Lambda does, and calls it for each message.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const { LAMBDA_TASK_ROOT, _HANDLER, AWS_LAMBDA_FUNCTION_NAME } = process.env;
const [file, name] = _HANDLER.split('.');
const bundle = await import(pathToFileURL(join(LAMBDA_TASK_ROOT, `${file}.mjs`)));

process.on('message', async ({ event, deadline }) => {
  const context = {
    functionName: AWS_LAMBDA_FUNCTION_NAME,
    getRemainingTimeInMillis: () => deadline - Date.now(),
  };
  process.send(await bundle[name](event, context));
});
process.on('disconnect', () => process.exit());
process.send('loaded');
