import type { Detector } from './project-files.ts';

export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

/** Only targets with the usual names count. `install` and `all` never do: they may write anywhere. */
export const make: Detector = async ({ has, read }) => {
  const file = MAKEFILES.find(has);
  if (!file) return null;
  const rules = ((await read(file)) ?? '').matchAll(/^([^\s:#=][^:#=\n]*)::?(?![:=])/gm);
  const targets = new Set([...rules].flatMap(([, names = '']) => names.trim().split(/\s+/)));
  const target = (...names: string[]): string | undefined => {
    const name = names.find((candidate) => targets.has(candidate));
    return name && `make ${name}`;
  };
  return {
    build: target('build'),
    types: target('typecheck', 'type-check', 'types', 'mypy'),
    lint: target('lint'),
    test: target('test', 'tests', 'check'),
  };
};
