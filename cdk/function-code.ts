import { cpSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { AssetHashType, DockerImage } from 'aws-cdk-lib';
import { Code } from 'aws-cdk-lib/aws-lambda';
import { CONFIG_FILE } from '../functions/environment.js';
import type { Settings } from '../src/model/config.js';

/** The bundles that were built ahead of time, with the config beside them. */
export function functionCode({ home, ...config }: Settings): Code {
  const manifest = createRequire(import.meta.url).resolve('latebind/package.json');
  const bundles = join(manifest, '..', 'dist', 'bundles');
  const json = JSON.stringify(config, null, 2);
  return Code.fromAsset(bundles, {
    assetHashType: AssetHashType.OUTPUT,
    bundling: {
      // CDK asks for an image, but uses none when the local step succeeds.
      image: DockerImage.fromRegistry('unused'),
      // CDK reuses an asset with equal options, and cannot see what a function closes over.
      environment: { config: json },
      local: {
        tryBundle(folder) {
          cpSync(bundles, folder, { recursive: true });
          writeFileSync(join(folder, CONFIG_FILE), json);
          return true;
        },
      },
    },
  });
}
