import type { Readable } from 'node:stream';
import { z } from 'zod';
import { parseJson } from '../../util/parse-json.js';
import { CommandError } from '../output/exit.js';
import { DURATION_HELP, parseSeconds } from './duration.js';

const MAX_BYTES = 64 * 1024;
const SHAPE =
  'Send {"reference": "…"}, with "wait": "SECONDS" if you like, or give the reference as an argument.';

const querySchema = z.strictObject({
  reference: z.string().trim().min(1),
  wait: z
    .union([z.string(), z.number()])
    .transform((text, context) => {
      const seconds = text === '' ? 0 : parseSeconds(String(text));
      if (seconds === undefined) context.addIssue(DURATION_HELP);
      return seconds;
    })
    .nullish(),
});

/** Reads the `query` of Terraform's `external` data source. */
export async function readExternalQuery(stdin: Readable): Promise<z.output<typeof querySchema>> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of stdin) {
    bytes = Buffer.concat([bytes, chunk as Buffer]);
    if (bytes.length > MAX_BYTES)
      throw new CommandError(`The query is longer than 64 KiB. ${SHAPE}`);
  }
  const json = parseJson(new TextDecoder().decode(bytes));
  if (json === undefined) throw new CommandError(`Standard input is not valid JSON. ${SHAPE}`);
  const { data, error } = querySchema.safeParse(json);
  if (data) return data;
  const faults = error.issues.map(({ path, message }) => [...path.map(String), message].join(': '));
  throw new CommandError(`The query is wrong (${faults.join('; ')}). ${SHAPE}`);
}
