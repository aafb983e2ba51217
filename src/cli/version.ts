import { createRequire } from 'node:module';

export function packageVersion(): string {
  // By the package's own name, which holds wherever the build puts this file.
  const { version } = createRequire(import.meta.url)('latebind/package.json') as {
    version: string;
  };
  return version;
}
