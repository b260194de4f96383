import type { SpecTask } from './spec.ts';
import type { RunState } from './state.ts';

export const takenOnTrust = ({ spec }: RunState): SpecTask[] => (spec.tasks ?? []).filter(({ finished }) => finished);
