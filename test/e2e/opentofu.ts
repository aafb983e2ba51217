import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { run, TOOLS } from './tools.js';

/** Runs the real OpenTofu and gives its output. Throws unless it succeeds. */
export type Tofu = (...args: string[]) => Promise<string>;

/** Initializes the module in `folder` with the installed providers, so nothing is downloaded. */
export async function initTofu(folder: string, env: NodeJS.ProcessEnv): Promise<Tofu> {
  const tofu: Tofu = async (...args) => {
    const quiet = { ...env, TF_CLI_ARGS: '-no-color', TF_INPUT: '0' };
    const { code, stdout, stderr } = await run(['tofu', ...args], quiet, folder);
    if (code !== 0) throw new Error(`tofu ${args[0]} failed:\n${stdout}\n${stderr}`);
    return stdout;
  };
  // conda files the providers under Terraform's registry, and OpenTofu looks under its own.
  const plugins = join(folder, 'plugins');
  const installed = join(TOOLS, 'plugins/registry.terraform.io');
  await mkdir(plugins);
  // A tree of links to files: OpenTofu ignores a link to a folder, and a copy is a gigabyte.
  await run(['cp', '-Rs', installed, join(plugins, 'registry.opentofu.org')], env);
  await tofu('init', `-plugin-dir=${plugins}`);
  return tofu;
}
