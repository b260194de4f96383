import type { Freezer } from '../project.ts';
import type { Sources } from '../shared/project-files.ts';
import { type PackageJson, parsePackageJson } from './package-json.ts';

const SETTINGS = ['jest', 'mocha', 'ava', 'c8', 'nyc', 'eslintConfig', 'eslintIgnore', 'prettier', 'xo', 'babel'];

export const freezePackageJson: Freezer = (oldText, nowText) => {
  const old = parsePackageJson(oldText);
  const now = parsePackageJson(nowText);
  if (!old || !now) return null;
  const isNewHook = (name: string): boolean =>
    Object.hasOwn(old.scripts ?? {}, /^(?:pre|post)(.+)/.exec(name)?.[1] ?? '');
  const added = Object.entries(now.scripts ?? {}).filter(([name]) => !isNewHook(name) || old.scripts?.[name]);
  const kept = Object.entries(old.scripts ?? {}).filter(([, script]) => !String(script).includes('no test specified'));
  const merged: PackageJson = { ...now, ...(old.scripts && { scripts: Object.fromEntries([...added, ...kept]) }) };
  for (const key of SETTINGS) merged[key] = old[key];
  return JSON.stringify(merged) === JSON.stringify(now) ? null : `${JSON.stringify(merged, null, 2)}\n`;
};

export async function scripts({ read }: Pick<Sources, 'read'>): Promise<[string, string][]> {
  const all = Object.entries(parsePackageJson(await read('package.json'))?.scripts ?? {});
  return all.filter(([name]) => /test|lint|check|type|build/.test(name));
}
