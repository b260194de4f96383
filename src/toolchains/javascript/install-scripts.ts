import { parsePackageJson } from './package-json.ts';

export const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];

/** The text of the scripts of a package.json that an install or the `command` starts, and of those that they start. */
export function scriptsOfSetup(manifest: string, command: string): string {
  const scripts = parsePackageJson(manifest)?.scripts ?? {};
  const wordsOf = (line: unknown): string[] => String(line ?? '').split(/[\s;&|()]+/);
  const names = new Set([...INSTALL_SCRIPTS, ...wordsOf(command)]);
  const started: string[] = [];
  // The loop also visits the names that it adds.
  for (const name of names) {
    if (!Object.hasOwn(scripts, name)) continue;
    started.push(String(scripts[name]));
    for (const next of [`pre${name}`, `post${name}`, ...wordsOf(scripts[name])]) names.add(next);
  }
  return started.join('\n');
}
