import assert from 'node:assert/strict';
import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, globSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect, type AddressInfo } from 'node:net';
import { basename, join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { promisify } from 'node:util';
import { workingPath } from '../../src/inference/library/files.ts';
import { folderOf } from '../support/folders.ts';
import { libraryScript } from '../support/libraryProcess.ts';
import {
  emptyLibrary,
  fixtures,
  never,
  newFolder,
  sha256,
  tinyManifest,
  tinyModelsFolder,
} from '../support/tinyModels.ts';

for (const name of Object.keys(process.env))
  if (/^(https?|no)_proxy$/i.test(name)) Reflect.deleteProperty(process.env, name);

const weightsUrl = '/tiny/llama/resolve/abc123/model.safetensors';
const weights = readFileSync(join(fixtures, 'tiny/llama/model.safetensors'));

/** Answers in place of the hub when it returns something. */
type Interference = (request: IncomingMessage, response: ServerResponse) => unknown;

async function listen(t: TestContext, server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

/** Like the real hub, it redirects to its storage, and names a large file's size and checksum as it does. */
const serveHub: RequestListener = (request, response) => {
  const [, stored, model, name] = /^(\/storage)?\/(.+)\/resolve\/\w+\/(.+)$/.exec(request.url!)!;
  const path = join(fixtures, model!, name!);
  if (!existsSync(path)) return response.writeHead(404).end();
  const bytes = readFileSync(path);
  const linked = name!.endsWith('.safetensors') && {
    'x-linked-size': bytes.length,
    'x-linked-etag': `"${sha256(bytes)}"`,
  };
  if (!stored) return response.writeHead(302, { location: `/storage${request.url}`, ...linked }).end();
  const start = Number(/\d+/.exec(request.headers.range ?? '0')![0]);
  return response
    .writeHead(start > 0 ? 206 : 200, { 'content-length': bytes.length - start })
    .end(bytes.subarray(start));
};

async function startHub(t: TestContext, interfere: Interference = () => false) {
  const hub = { modelSource: '', interfere, ranges: [] as string[] };
  const server = createServer((request, response) => {
    if (request.url === weightsUrl) hub.ranges.push(request.headers.range ?? 'all');
    if (!hub.interfere(request, response)) serveHub(request, response);
  });
  hub.modelSource = `http://127.0.0.1:${await listen(t, server)}/`;
  return hub;
}

async function hubAndLibrary(t: TestContext, interfere?: Interference, generator?: string) {
  const hub = await startHub(t, interfere);
  return { hub, ...emptyLibrary(t, { settings: { modelSource: hub.modelSource, generator } }) };
}

/** Tunnels only to the test's own server. */
async function startProxy(t: TestContext, target: string) {
  const proxy = { url: '', tunnels: 0 };
  const server = createServer().on('connect', (_request, client) => {
    proxy.tunnels++;
    const upstream = connect(Number(new URL(target).port), '127.0.0.1');
    for (const socket of [client, upstream]) t.after(() => socket.on('error', () => {}).destroy());
    client.on('error', () => upstream.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(upstream).pipe(client);
  });
  proxy.url = `http://127.0.0.1:${await listen(t, server)}`;
  return proxy;
}

/** Sends the start of the weights and hangs up; a request for the rest gets `status`, or else the hub's answer. */
function cutOff(status?: number): Interference {
  return (request, response) => {
    if (request.url !== weightsUrl) return false;
    if (request.headers.range) return status && response.writeHead(status).end('Please log in.');
    // No length: the end of the connection then looks like the end of the file.
    return response.writeHead(200).end(weights.subarray(0, 5000));
  };
}

function assertArrived(home: string): void {
  assert.ok(readFileSync(join(home, 'models/tiny/llama/model.safetensors')).equals(weights));
  assert.deepEqual(globSync('**/*.tmp', { cwd: home }), []);
}

test('a download that is cut off goes on from where it was', async (t) => {
  const { hub, library, home } = await hubAndLibrary(t, cutOff());
  await library.download(never);
  assert.deepEqual(hub.ranges, ['all', 'bytes=5000-']);
  assertArrived(home);
});

for (const [what, status, code] of [
  ['an outage', 503, 'network'],
  ["a captive portal's page", 200, 'damaged'],
] as const) {
  test(`what has arrived outlasts ${what}`, async (t) => {
    const { hub, library, home } = await hubAndLibrary(t, (request, response) =>
      cutOff(status)(
        request,
        request.url === weightsUrl && request.headers.range ? response.setHeader('content-length', 14) : response,
      ),
    );
    await assert.rejects(library.download(never), { code });
    assert.equal(library.status().state, 'missing');
    hub.interfere = () => false;
    await library.download(never);
    assert.equal(hub.ranges.at(-1), 'bytes=5000-');
    assertArrived(home);
  });
}

test('a broken connection is a network error, and a stop is not', async (t) => {
  const stop = new AbortController();
  const { hub, library } = await hubAndLibrary(t, (_, response) => (response.flushHeaders(), response.socket!.end()));
  await assert.rejects(library.download(never), { code: 'network', message: /cut off/ });
  hub.interfere = () => (stop.abort(), true);
  await assert.rejects(library.download(stop.signal), { name: 'AbortError' });
});

for (const honoursRanges of [true, false]) {
  test(`an ended process's download is taken over, ${honoursRanges ? 'with' : 'without'} ranges`, async (t) => {
    const { hub, library, home } = await hubAndLibrary(
      t,
      (request) => void (honoursRanges || delete request.headers.range),
    );
    const { pid } = spawnSync(process.execPath, ['--version']);
    writeFileSync(
      workingPath(newFolder(home, 'models/tiny/llama'), 'model.safetensors', pid),
      weights.subarray(0, 700),
    );
    await library.download(never);
    assert.deepEqual(hub.ranges, ['bytes=700-']);
    assertArrived(home);
  });
}

test('a damaged download is not kept, and the next try succeeds', async (t) => {
  const { hub, library, home } = await hubAndLibrary(
    t,
    ({ url }, response) => url === weightsUrl && response.end(weights.toReversed()),
  );
  await assert.rejects(library.download(never), { code: 'damaged' });
  assert.equal(await library.decoder(), undefined);
  hub.interfere = () => false;
  await library.download(never);
  assertArrived(home);
});

test('a mirror that has only the main branch will do', async (t) => {
  const { library, home } = await hubAndLibrary(
    t,
    ({ url }, response) => url!.includes('abc123') && response.writeHead(404).end(),
  );
  await library.download(never);
  assertArrived(home);
});

test('with no connection, the error says what to do', async (t) => {
  const { library } = await hubAndLibrary(t, ({ socket }) => socket.destroy());
  await assert.rejects(library.download(never), {
    code: 'network',
    message: /cannot reach.*import the models from a folder/,
  });
});

test('a disk that is too small is refused before the download', async (t) => {
  const manifest = tinyManifest();
  manifest.models['tiny/llama']!.files[0]!.bytes = 2 ** 52;
  const { library } = emptyLibrary(t, { modelsFolder: tinyModelsFolder({}, manifest) });
  await assert.rejects(library.download(never), { code: 'disk-full' });
});

test(
  'a disk that fills up during the download is named as the cause',
  { skip: !existsSync('/dev/full') },
  async (t) => {
    const { library, home } = emptyLibrary(t);
    symlinkSync('/dev/full', workingPath(newFolder(home, 'models/tiny/llama'), 'model.safetensors'));
    await assert.rejects(library.download(never), { code: 'disk-full' });
  },
);

test("a generator by hub name is checked against the hub's own checksums", async (t) => {
  const shard = readFileSync(join(fixtures, 'tiny/qwen3/model-2-of-2.safetensors'));
  const damage: Interference = ({ url, method }, response) =>
    method === 'GET' && url!.includes('2-of-2') && response.end(shard.toReversed());
  const { hub, library } = await hubAndLibrary(t, damage, 'tiny/qwen3');
  await assert.rejects(library.download(never), { code: 'damaged' });
  hub.interfere = () => false;
  await library.download(never);
  assert.equal((await library.decoder())!.architecture, 'qwen3');
});

test('a generator that is absent, gated or of another architecture is refused before its weights', async (t) => {
  const { library, settings } = await hubAndLibrary(t, ({ url }, response) => {
    if (url!.startsWith('/other/gated/')) return response.writeHead(401).end();
    return (
      url === '/other/gpt/resolve/main/config.json' &&
      response.setHeader('content-length', 21).end('{"model_type":"gpt2"}')
    );
  });
  for (const [generator, message] of [
    ['other/none', /has no other\/none/],
    ['other/gated', /needs a login/],
    ['other/gpt', /model_type/],
  ] as const) {
    await library.configure({ ...settings, generator });
    await assert.rejects(library.download(never), { message });
  }
});

test("the editor's proxy is used, except for the hosts that it leaves out", async (t) => {
  const { modelSource } = await startHub(t);
  const proxy = await startProxy(t, modelSource);
  await emptyLibrary(t, { settings: { modelSource, proxy: proxy.url, noProxy: ['127.0.0.1'] } }).library.download(
    never,
  );
  assert.equal(proxy.tunnels, 0);
  await emptyLibrary(t, { settings: { modelSource, proxy: proxy.url } }).library.download(never);
  assert.ok(proxy.tunnels > 0);
  const { library } = emptyLibrary(t, { settings: { modelSource, proxy: 'not a proxy' } });
  await assert.rejects(library.download(never), { code: 'bad-input', message: /proxy/ });
});

// Only on Linux can a test choose the system's certificates.
test(
  "HTTPS_PROXY, NO_PROXY and the system's certificates are honoured",
  { skip: process.platform !== 'linux' },
  async (t) => {
    const folder = folderOf();
    const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hub -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
    const modelSource = `https://127.0.0.1:${await listen(t, createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, serveHub))}`;
    const proxy = await startProxy(t, modelSource);
    const code = `await library.configure({ device: 'cpu', modelSource: '${modelSource}' }); await library.download(AbortSignal.any([])); process.exit();`;
    const download = (env: NodeJS.ProcessEnv) =>
      promisify(execFile)(process.execPath, libraryScript(folderOf(), 'cpu', code), {
        env: { HTTPS_PROXY: proxy.url, SSL_CERT_FILE: cert, ...env },
      });

    await download({ NO_PROXY: '127.0.0.1' });
    assert.equal(proxy.tunnels, 0);
    await download({});
    assert.ok(proxy.tunnels > 0);
    await assert.rejects(emptyLibrary(t, { settings: { modelSource } }).library.download(never), {
      code: 'network',
      message: /self-signed certificate/,
    });
  },
);

test("a hub generator's size is known before any weights arrive", async (t) => {
  const { library, home } = await hubAndLibrary(t, undefined, 'tiny/qwen3');
  const { missingBytes, unsized } = library.status();
  assert.equal(unsized, 'tiny/qwen3');
  const shards = globSync(join(fixtures, 'tiny/qwen3/*.safetensors')).map((path) => readFileSync(path).length);
  assert.equal(await library.measureDownload(never), missingBytes + shards[0]! + shards[1]!);
  assert.deepEqual(
    globSync('**/*.safetensors*', { cwd: home }).map((path) => basename(path)),
    ['model.safetensors.index.json'],
  );
  await library.download(never);
  assert.deepEqual([library.status().unsized, await library.measureDownload(never)], [undefined, 0]);
});

test('a generator without the chat tokens is refused before its weights, and leaves nothing', async (t) => {
  const tokenizer = readFileSync(join(fixtures, 'tiny/qwen3/tokenizer.json'), 'utf8').replace('im_start', 'begin_of');
  const otherTokens: Interference = ({ url, method }, response) =>
    method === 'GET' && url === '/tiny/qwen3/resolve/main/tokenizer.json' && response.end(tokenizer);
  const { library, home } = await hubAndLibrary(t, otherTokens, 'tiny/qwen3');
  await assert.rejects(library.download(never), { code: 'unsupported', message: /has no <\|im_start\|> token/ });
  assert.deepEqual(globSync('models/*/*/*', { cwd: home }), []);
});

test("a generator's folder that lacks files is named in the status", async (t) => {
  const { library } = emptyLibrary(t, { settings: { generator: folderOf() } });
  await assert.rejects(library.download(never), { code: 'models-missing' });
  assert.match(library.status().message!, /has no config\.json/);
});

test('an export or import can be stopped', async (t) => {
  const { library } = emptyLibrary(t);
  await assert.rejects(library.importFrom(fixtures, AbortSignal.abort()), { name: 'AbortError' });
  await library.importFrom(fixtures);
  await assert.rejects(library.exportTo(folderOf(), AbortSignal.abort()), { name: 'AbortError' });
});
