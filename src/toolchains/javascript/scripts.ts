// Finds the scripts of a package.json that build, check types, lint and test.
import type { PackageJson } from './package-json.ts';

/** The usual names, the most usual first. */
const NAMES = {
  build: ['build', 'compile'],
  types: ['typecheck', 'type-check', 'check-types', 'check:types', 'types', 'tsc'],
  lint: ['lint'],
  test: ['test'],
};

export type Step = keyof typeof NAMES;

export const STEPS = Object.keys(NAMES) as Step[];

/** Projects name their checks in many other ways, so these are also known by what they run. */
const CHECKERS: Partial<Record<Step, RegExp>> = {
  types: /^((vue-)?tsc|tsgo|tsd|svelte-check|astro check|nux[it] typecheck|flow check)(\s|$)/,
  lint: /^(eslint|oxlint|biome (lint|check|ci)|standard|xo|next lint)(\s|$)/,
};
const STARTER = /^(\w+=\S*\s+|(cross-env|npx|bunx|pnpm exec)\s+)*/;
const CALLS_SCRIPT = /^(?:npm|pnpm|yarn|bun)\s+(?:run\s+)?([\w:.-]+)$/;
const PREPARES = /^(svelte-kit sync|astro sync|nux[it] prepare|(react-router|next) typegen)$/;
/** With these a checker edits files, writes a build or never ends. */
const DOES_MORE = /\s(-w|--(watch|fix|write|apply|outDir|outFile|declaration|emitDeclarationOnly|init))\b|[|;&>]/;
const NAMES_A_CHECK = /check|type|lint|test|verify|validate/i;

/** The names of the scripts that do this step. */
export function scriptsFor({ scripts = {} }: PackageJson, step: Step): string[] {
  const usual = NAMES[step].find((name) => /^(?!.*no test specified)./.test(scripts?.[name] ?? ''));
  const checker = CHECKERS[step];
  if (usual || !checker) return usual ? [usual] : [];
  const lines = new Map(Object.entries(scripts ?? {}).map(([name, line]) => [name, String(line)]));
  const found = [...lines.keys()].filter((name) => {
    const commands = commandsIn(lines, name).filter((command) => !PREPARES.test(command));
    const isOtherStep = Object.values(NAMES).flat().includes(name) || /^(pre|post)|build/.test(name);
    const onlyChecks = commands.length > 0 && commands.every((one) => checker.test(one) && !DOES_MORE.test(one));
    return onlyChecks && !isOtherStep && NAMES_A_CHECK.test(name) && /^[\w:.-]+$/.test(name);
  });
  // A script is dropped if another one runs all its commands. Of two that are the same, the first stays.
  const isWithin = (name: string, other: string): boolean =>
    commandsIn(lines, name).every((command) => commandsIn(lines, other).includes(command));
  const isCovered = (name: string, at: number): boolean =>
    found.some((other, otherAt) => isWithin(name, other) && (otherAt < at || !isWithin(other, name)));
  return found.filter((name, at) => !isCovered(name, at));
}

/** The commands of a script, with those of the scripts that it calls. */
function commandsIn(lines: ReadonlyMap<string, string>, name: string, callers: readonly string[] = []): string[] {
  return (lines.get(name) ?? '').split('&&').flatMap((part) => {
    const command = part.trim().replace(STARTER, '');
    const called = CALLS_SCRIPT.exec(command)?.[1] ?? '';
    return lines.has(called) && !callers.includes(called) ? commandsIn(lines, called, [...callers, name]) : command;
  });
}
