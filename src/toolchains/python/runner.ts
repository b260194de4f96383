import path from 'node:path';
import { shellQuote } from '../../core/text.ts';
import { shipped } from '../../system/paths.ts';
import type { Environment, Runner } from '../shared/runners/runner.ts';

const probes = (): string => shipped('kit', 'probes', 'python');

/** For every command, tests or not: imports must find the checkout, and never the user's copy. */
export const pythonEnvironment = (env: Environment, checkout: string, original: string): Environment => ({
  PYTHONPATH: [probes(), env.PYTHONPATH].filter(Boolean).join(path.delimiter),
  // Python would reuse stale bytecode for a source that was edited within the same second and kept its size.
  PYTHONDONTWRITEBYTECODE: '1',
  LOKI_CHECKOUT: checkout,
  LOKI_ORIGINAL: original,
});

/** unittest and pytest report as events. This only puts the probe back where a script sets its own PYTHONPATH. */
export const python: Runner = {
  shim: {
    programs: ['python', 'python3', 'pytest', 'py.test', 'coverage', 'uv', 'poetry'],
    script: () => `export PYTHONPATH=${shellQuote(probes())}"\${PYTHONPATH:+:$PYTHONPATH}"\nexec "$real" "$@"`,
  },
};
