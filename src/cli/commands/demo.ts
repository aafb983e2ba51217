import type { Run } from '../command.js';
import { addresses } from '../demo/addresses.js';
import { failover } from '../demo/failover.js';
import { logs } from '../demo/logs.js';
import { names } from '../demo/names.js';
import { references } from '../demo/references.js';
import { SCENE_NAMES, type SceneName } from '../demo/scene-names.js';
import { perform, type Scene } from '../demo/stage.js';
import { vpcs } from '../demo/vpcs.js';
import { EXIT } from '../output/exit.js';
import { styled } from '../output/terminal.js';

const SCENES: Record<SceneName, Scene> = { names, failover, logs, vpcs, addresses, references };

export const run: Run<object, [chosen: SceneName[]]> = async ({ terminal }, _options, [chosen]) => {
  terminal.line(styled('bold', 'The cloud and the clock are simulated. No account is touched.'));
  terminal.line(
    "latebind's functions are the real ones, and each result is read back from that cloud.",
  );
  for (const name of chosen.length > 0 ? chosen : SCENE_NAMES) {
    terminal.line();
    terminal.line(styled('cyan', `== ${name}: ${SCENES[name].title} ==`));
    await perform(SCENES[name], terminal);
  }
  terminal.line();
  terminal.line(`Play one scene with "latebind demo ${SCENE_NAMES.join('|')}".`);
  terminal.line(
    'To try your own account without writing to it: "latebind init", then "latebind plan".',
  );
  return EXIT.ok;
};
