import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import manifest from '../../package.json' with { type: 'json' };
import { defaultSettings, deviceChoices, generationModes, guardLevels } from '../../src/protocol/settings.ts';

const { commands, configuration, keybindings, menus, walkthroughs } = manifest.contributes;
const settings: Record<string, { default: unknown; scope: string; enum?: string[] }> = configuration.properties;
const inRepository = (path: string): URL => new URL(`../../${path}`, import.meta.url);

test("the settings' defaults and choices are the engine's", () => {
  // The folders to index are chosen by a command, and kept outside the workspace.
  const { includeFolders, ...defaults } = defaultSettings;
  const declared = Object.entries(settings).filter(([, setting]) => setting.default !== '' && setting.default !== null);
  assert.deepEqual(
    Object.fromEntries(declared.map(([name, setting]) => [name.replace('footnote.', ''), setting.default])),
    defaults,
  );
  assert.deepEqual(settings['footnote.guard']!.enum, guardLevels);
  assert.deepEqual(settings['footnote.mode']!.enum, generationModes);
  assert.deepEqual(settings['footnote.device']!.enum, deviceChoices);
});

test('a workspace can set nothing that sends text away, loads a model or weakens the guard', () => {
  const open = Object.keys(settings).filter((name) => !['application', 'machine'].includes(settings[name]!.scope));
  assert.deepEqual(open, ['footnote.classThreshold', 'footnote.exclude']);
});

test('menus and keys name declared commands, and the media exist', () => {
  const declared = new Set(commands.map(({ command }) => command));
  for (const entry of [...Object.values(menus).flat(), ...keybindings]) {
    if ('command' in entry) assert.ok(declared.has(entry.command), entry.command);
  }
  for (const path of [manifest.icon, ...walkthroughs[0]!.steps.map(({ media }) => media.markdown)]) {
    assert.ok(existsSync(inRepository(path)), path);
  }
});

test('the manual names every setting and command', () => {
  const manual = ['use', 'settings'].map((page) => readFileSync(inRepository(`docs/${page}.md`), 'utf8')).join('');
  const missing = [...Object.keys(settings), ...commands.map(({ title }) => title)].filter(
    (name) => !manual.includes(name),
  );
  assert.deepEqual(missing, []);
});
