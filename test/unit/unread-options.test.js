import { expect, test } from 'vitest';
import { unreadOptionsIn } from '../../src/toolchains/shared/rules/unread-options.ts';
import { parsed } from '../support/parsed.js';

const optionsIn = async (file, text) =>
  unreadOptionsIn(await parsed(file, text)).map(({ what }) => /option `(\w+)`/.exec(what)[1]);

const command = (decorators, parameters) => `${decorators}\ndef unset(${parameters}):\n    remove(key)\n`;

test.each([
  ['a.py', command('', 'key, dry=False')],
  ['a.py', command('@cli.command()\n@click.option("-n", "--dry/--wet", is_flag=True)', 'ctx, key, dry')],
  ['a.py', command('@app.delete("/keys")', 'key, dry: bool = False, user=Depends(login)')],
  ['a.py', 'class Job:\n    def __init__(self, key, dry=False):\n        self.key = key\n'],
  ['a.py', 'class Job:\n    def run(self, dry=1):\n        return 2'],
  ['a.js', 'class Job { run({ key, dry = false }) { remove(key); } }'],
  ['a.js', 'export function unset(key, { dry = false } = {}) { remove(key); }'],
  ['a.ts', 'export function unset(key: string, dry: boolean = false) { remove(key); }'],
  ['a.ts', 'function unset(key: string, dry?: boolean) { remove(key); }'],
  ['a.ts', 'class Job { run(options: { key?: string; dry?: boolean } = {}) { remove(options?.key); } }'],
  ['a.ts', 'function unset(options: { key?: string; dry?: boolean }) { const { key } = options; remove(key); }'],
  ['a.ts', 'function unset({ key: name, dry }: { key?: string; dry?: boolean }) { remove(name); }'],
  ['a.ts', 'type UnsetOptions = { key: string; dry?: boolean };'],
  ['a.go', 'package a\ntype Options struct {\n\tdry bool\n\tKey string `json:"key"`\n}\n'],
])('%s does not read an option in %j', async (file, text) => {
  expect(await optionsIn(file, text)).toEqual(['dry']);
});

test('an option named `callback` counts where no framework reads it', async () => {
  expect(await optionsIn('a.py', command('', 'key, callback=None'))).toEqual(['callback']);
});

test.each([
  ['a.js', 'function f(x, { strict = false } = {}, n = 1) { return { x, strict, n }; }'],
  ['a.py', 'def f(x, unit="m"):\n    return f"{x}{unit}"'],
  ['a.py', 'def f(x, fast=False):\n    # fast is deprecated\n    return x'],
  ['a.py', command('@receiver(saved)', 'key, created=False')],
  ['a.py', command('@cli.command()\n@click.option("--version", callback=show)', 'key, version')],
  ['a.py', 'class File:\n    def __exit__(self, error=None):\n        self.close()\n'],
  ['a.js', 'class Format {\n  /** Subclasses can pad it. */\n  of(text, width = 0) { return text; }\n}'],
  ['a.ts', 'class Job { constructor(private dry = false) { start(); } }'],
  ['a.ts', 'function get(options: { signal?: Signal }) { return fetch(url, options); }'],
  ['a.ts', 'function get({ url, ...rest }: { url: string; signal?: Signal }) { return fetch(url, rest); }'],
  ['a.ts', 'function get(url: string, retry?: boolean /* unused */) { return fetch(url); }'],
  ['a.ts', 'interface GetOptions extends RequestInit { agent?: Agent }'],
  ['a.ts', 'interface GetOptions {\n  /** @deprecated */\n  agent?: Agent;\n}'],
  ['a.ts', 'interface User { nickname?: string }'],
  ['a.test.ts', 'function fake(dry = false) { return 1; }'],
])('%s has no unread option in %j', async (file, text) => {
  expect(await optionsIn(file, text)).toEqual([]);
});
