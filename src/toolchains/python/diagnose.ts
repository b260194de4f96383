import { LokiError } from '../../core/errors.ts';
import { findProgram } from '../../system/files.ts';
import { exec } from '../../system/process/exec.ts';
import type { ProjectOnMachine } from '../project.ts';

/** Throws if the test command starts pytest, which neither this machine's Python has nor set-up would install. */
export async function diagnose({ root, env, setup, test, copied }: ProjectOnMachine): Promise<void> {
  const python = /(?:^|[;&{] )(python3?) -m pytest\b/.exec(test)?.[1];
  const mayBringPytest = setup.isConfigured || /\b(pip|uv|poetry) /.test(setup.line) || copied.includes('.venv');
  if (!python || mayBringPytest) return;
  // The first entry of sys.path is the project's folder, whose code must not run here.
  const probe = ['-c', 'import sys; del sys.path[0]; import pytest'];
  const options = { cwd: root, env, timeoutMs: 60_000 };
  if (findProgram(python) && (await exec(python, probe, options)).code === 0) return;
  throw new LokiError(
    `${python} cannot import pytest, and the test command needs it.`,
    `Run \`${python} -m pip install pytest\`, or list pytest among the project's dependencies.`,
  );
}
