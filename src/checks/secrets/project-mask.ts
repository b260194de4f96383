import { type Mask, secretMask } from './mask.ts';

/** The settings under `checks` that bring secrets into a run. */
export interface SecretSources {
  env: readonly string[];
  copy: readonly string[];
}

/** The mask for all that Loki sends or keeps about the project in `root`. `spec` is what the user asked for. */
export function projectMask(_root: string, checks: SecretSources, spec = ''): Mask {
  return secretMask(checks.env, spec);
}
