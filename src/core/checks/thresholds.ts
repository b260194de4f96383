import type { Config } from '../config/config.ts';

const THRESHOLDS = ['probeMinutes', 'docs', 'coverage'] as const;

/** The keys of `checks` whose number asks less of a change than it does in `usual`. */
export const loweredThresholds = (checks: Config['checks'], usual: Config['checks']): string[] =>
  THRESHOLDS.filter((key) => (checks[key] ?? 0) < (usual[key] ?? 0));
