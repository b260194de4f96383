import { javascript } from './javascript.ts';
import type { Runner } from './runner.ts';

export const RUNNERS: readonly Runner[] = [javascript];

export const KNOWN_RUNNERS = 'node:test, Vitest or Jest';
