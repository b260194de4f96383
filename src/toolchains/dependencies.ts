// The outside packages that a manifest or a lockfile names, in any language.

import path from 'node:path';
import { recordsDependencies } from '../core/checks/lockfiles.ts';
import { PROJECTS } from './index.ts';
import { OTHER_MANIFESTS } from './other-manifests.ts';
import type { DependencySupport } from './project.ts';

export interface Declared {
  /** The toolchain's part that read the file. Packages of two ecosystems are different, whatever their names. */
  ecosystem: DependencySupport;
  /** Each with its version or range. */
  packages: string[];
}

/** The package managers that have no toolchain. Nothing audits their packages, so a new one is a gap. */
const UNKNOWN: DependencySupport = { readers: OTHER_MANIFESTS, nameOf: () => undefined };

function readerOf(file: string): { ecosystem: DependencySupport; read(text: string): string[] } | null {
  for (const ecosystem of [...PROJECTS.flatMap(({ dependencies }) => dependencies ?? []), UNKNOWN]) {
    const [, read] = ecosystem.readers.find(([name]) => name.test(path.basename(file)) || name.test(file)) ?? [];
    if (read) return { ecosystem, read };
  }
  // In a lockfile that Loki cannot read, such as Gemfile.lock, any new line may be a new package.
  // go.sum and go.work.sum only hold the checksums of what go.mod names.
  const isUnknownLockfile = recordsDependencies(file) && !file.endsWith('.sum');
  return isUnknownLockfile ? { ecosystem: UNKNOWN, read: (text) => text.split('\n').map((line) => line.trim()) } : null;
}

/** Null for a file that declares no dependencies of its own, such as a list of checksums. */
export const ecosystemOf = (file: string): DependencySupport | null => readerOf(file)?.ecosystem ?? null;

export function declaredIn(file: string, text: string): Declared | null {
  const reader = readerOf(file);
  return reader && { ecosystem: reader.ecosystem, packages: reader.read(text) };
}
