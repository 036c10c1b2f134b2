/** The real index worker, with a stand-in encoder, and with files and texts that make it hang or crash. */
import { crc32 } from 'node:zlib';
import { prepareFile } from '../../src/indexing/prepare.ts';
import { serveIndexWorker } from '../../src/indexing/worker.ts';
import { wordEncoder } from './wordVectors.ts';

const hangingFileBytes = 7;

serveIndexWorker({
  async loadEncoder(options) {
    const { width, isMissing } = options as { width?: number; isMissing?: boolean };
    const encoder = wordEncoder(width);
    const run = async (ids: number[]) => {
      if (ids.includes(crc32('crashesencoder'))) process.kill(process.pid, 'SIGKILL');
      return (await encoder.run(ids)).map((value) => (ids.includes(crc32('givesnan')) ? NaN : value));
    };
    return isMissing ? undefined : { ...encoder, run };
  },
  prepare(file) {
    while (file.path.endsWith('hangs.md'));
    if (file.path.endsWith('crashes.md')) process.kill(process.pid, 'SIGKILL');
    return prepareFile(file);
  },
  timeLimitMs: (bytes) => (bytes === hangingFileBytes ? 50 : 30_000),
});
