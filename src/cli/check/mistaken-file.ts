import { quote } from '../../model/suggest.js';
import { parseJson } from '../../util/parse-json.js';
import { isPlan } from './plan.js';

export const REMAKE =
  'Run "tofu plan -out plan.out", and check the output of "tofu show -json plan.out".';

const UNWRAP =
  'Keep only what "tofu show -json" prints, one plan in each file. In GitHub Actions, set terraform_wrapper: false for setup-terraform, or tofu_wrapper: false for setup-opentofu.';

/** Other files of Terraform and OpenTofu that users mistake for a plan. */
const LOOKALIKES: readonly (readonly [RegExp, string])[] = [
  [/^\{"@level"/m, 'This is the log of a plan, not the plan.'],
  [
    /(Terraform|OpenTofu) will perform the following actions|Your infrastructure matches the configuration/,
    'This is the human-readable output of a plan, not its JSON.',
  ],
  [/"lineage": ?"/, 'This is a raw state file, not a plan.'],
  [/^(resource|module|provider) "/m, 'This is source code. Its values are known only in a plan.'],
];

/** Describes a file that is neither a template nor a plan, if it is of a known sort. */
export function whatItIs(text: string): string | undefined {
  if (text.trim() === '')
    return 'This file is empty, so it is neither a CloudFormation template nor a plan. Check the command that wrote it.';
  const lookalike = LOOKALIKES.find(([sign]) => sign.test(text));
  const wrapped = textAroundPlan(text);
  if (wrapped) return wrapped;
  if (lookalike) return `${lookalike[1]} ${REMAKE}`;
  if (!text.includes('\x1b[')) return undefined;
  return 'This file contains colour codes. Create it again without them: -no-color for tofu and terraform, -M for jq.';
}

function textAroundPlan(text: string): string | undefined {
  const start = text.search(/\{\s*"(format_version|applyable|checks|complete|configuration)"/);
  if (start < 0) return undefined;
  // A plan is one line, unless it was indented.
  const [json = ''] = /^\{\r?\n[^]*?\n\}|^.*\}/.exec(text.slice(start)) ?? [];
  if (!isPlan(parseJson(json))) return undefined;
  const sides = Object.entries({
    before: text.slice(0, start),
    after: text.slice(start + json.length),
  }).flatMap(([side, stray]) => {
    // Show only its first words, since a wrapper may repeat the plan with its secrets.
    const [words] = /\S[^\r\n{]{0,59}/.exec(stray.replace(/\{[^]*/, '{')) ?? [];
    return words ? `text ${side} the plan (${quote(words.trim())})` : [];
  });
  return sides.length > 0 ? `There is ${sides.join(' and ')}. ${UNWRAP}` : undefined;
}
