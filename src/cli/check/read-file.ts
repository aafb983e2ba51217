import { isMap } from 'yaml';
import { InvalidFileError, MIB, readTextFile, UnreadableFileError } from '../../text-file.js';
import { YamlSource } from '../../yaml-source.js';
import type { Contents } from './contents.js';
import { isPlan, readPlan } from './plan.js';
import type { Deployment } from './template-model.js';

const MAX_PLAN_BYTES = 256 * MIB;
/** CloudFormation itself takes 1 MB. */
const MAX_TEMPLATE_BYTES = 4 * MIB;
const REMAKE = 'Run "tofu plan -out plan.out", and check the output of "tofu show -json plan.out".';

/** Reads a template or a plan, whichever the file holds. */
export async function readContents(file: string, deployment: Deployment): Promise<Contents> {
  const text = await readTextFile(file, MAX_PLAN_BYTES);
  const refuse = (message: string): never => {
    throw new InvalidFileError([{ file, message }]);
  };
  if (text.startsWith('{"@level"')) refuse(`This is the log of a plan, not the plan. ${REMAKE}`);
  if (/^\s*\{/.test(text) && text.includes('"format_version"')) {
    let json: unknown;
    try {
      json = JSON.parse(text);
    } catch (error) {
      refuse(`This is not valid JSON (${(error as Error).message}). ${REMAKE}`);
    }
    if (isPlan(json)) return readPlan(file, json, deployment.place.account);
  }

  if (Buffer.byteLength(text) > MAX_TEMPLATE_BYTES) {
    throw new UnreadableFileError(
      `${file} is larger than ${MAX_TEMPLATE_BYTES / MIB} MiB, the limit for a template. Split it.`,
    );
  }
  const source = new YamlSource(file, text);
  if (!isMap(source.document.get('Resources'))) {
    refuse(
      'This is neither a CloudFormation template (it has no map of Resources) nor the output of "tofu show -json". If it is a configuration, name it with --config.',
    );
  }
  // The template library takes a quarter of a second to load.
  const { readTemplate } = await import('./template.js');
  return readTemplate(source, deployment);
}
