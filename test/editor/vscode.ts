/** A real VS Code: code-server with the packaged extension installed, in Chromium. `.ci/run` has the set-up. */
import { execFileSync, spawn } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium, type Page } from 'playwright-core';
import manifest from '../../package.json' with { type: 'json' };

export interface VSCode {
  page: Page;
  /** A temporary folder, removed by `stop`. Extensions see it as `EDITOR_TEST_DIR`. */
  scratch: string;
  open(folder: string): Promise<void>;
  stop(): Promise<void>;
}

interface Options {
  /** Null installs only `extensions`. */
  vsix?: string | null;
  /** Folders of unpackaged extensions. */
  extensions?: string[];
  settings?: object;
  deviceScaleFactor?: number;
  /** Folders open in Restricted Mode. */
  untrusted?: boolean;
}

const { name, version } = manifest;
const packaged = join(import.meta.dirname, `../../${name}-${process.platform}-${process.arch}-${version}.vsix`);

/** Keeps the editor off the network, and its own prompts out of the way. */
const quiet = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'git.enabled': false,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'remote.autoForwardPorts': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'workbench.colorTheme': 'Dark Modern',
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.settings.enableNaturalLanguageSearch': false,
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
};

export async function startVSCode(options: Options = {}): Promise<VSCode> {
  const { vsix = process.env.FOOTNOTE_VSIX ?? packaged, extensions = [], settings, deviceScaleFactor } = options;
  const prefix = process.env.VSCODE_DIR;
  if (!prefix) throw new Error('Set VSCODE_DIR to the conda environment that holds code-server.');
  const scratch = mkdtempSync(join(tmpdir(), 'footnote-editor-'));
  writeSettings(join(scratch, 'data/User'), { ...quiet, ...settings });
  writeSettings(join(scratch, 'data/Machine'), { 'footnote.modelSource': process.env.FOOTNOTE_MODEL_SOURCE });
  for (const folder of extensions) cpSync(folder, join(scratch, 'extensions', basename(folder)), { recursive: true });

  const { PORT, VSCODE_IPC_HOOK_CLI, CODE_SERVER_PARENT_PID, ...inherited } = process.env;
  const folders = { XDG_CONFIG_HOME: scratch, XDG_DATA_HOME: scratch, XDG_CACHE_HOME: scratch };
  const env = { ...inherited, ...folders, EDITOR_TEST_DIR: scratch, EXTENSIONS_GALLERY: '{}' };
  const node = join(prefix, 'bin/node');
  const common = [
    join(prefix, 'share/code-server/out/node/entry.js'),
    `--user-data-dir=${join(scratch, 'data')}`,
    `--extensions-dir=${join(scratch, 'extensions')}`,
    '--disable-telemetry',
    '--disable-update-check',
  ];
  if (vsix) execFileSync(node, [...common, `--install-extension=${vsix}`], { env, stdio: 'pipe' });
  const serve = ['--bind-addr=127.0.0.1:0', '--auth=none', '--disable-proxy'];
  if (!options.untrusted) serve.push('--disable-workspace-trust');
  const server = spawn(node, [...common, ...serve], { env, detached: true, stdio: ['ignore', 'pipe', 'inherit'] });
  const killServer = (): unknown => server.exitCode === null && process.kill(-server.pid!, 'SIGKILL');
  process.once('exit', killServer);
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(server.stdout).on('line', (line) => {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
    server.once('exit', (code) => reject(new Error(`code-server ended with ${code}.`)));
  });

  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
    args: ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const permissions = ['clipboard-read', 'clipboard-write'];
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, deviceScaleFactor, permissions });
  page.setDefaultTimeout(120_000);
  return {
    page,
    scratch,
    open: async (folder) => void (await page.goto(`${url}?${new URLSearchParams({ folder })}`)),
    async stop() {
      await browser.close();
      process.off('exit', killServer);
      killServer();
      rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

function writeSettings(folder: string, settings: object): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'settings.json'), JSON.stringify(settings));
}
