/** `npm run package`: builds, and writes the VSIX for this platform. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { createVSIX } from '@vscode/vsce';

execFileSync(process.execPath, [join(import.meta.dirname, 'build.ts')], { stdio: 'inherit' });
await createVSIX({
  cwd: join(import.meta.dirname, '..'),
  target: `${process.platform}-${process.arch}`,
  // The build has bundled or staged them.
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
