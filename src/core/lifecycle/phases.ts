import { LIFECYCLE_FOLDER } from '../checks/file-roles.ts';
import type { Phase, PhaseDocument } from '../config/playbook.ts';
import { required } from '../errors.ts';
import type { RunState } from '../run/state.ts';
import { unique } from '../text.ts';

/** One pass through a phase. A rejection, an edit or a rollback brings another. */
export interface PhasePass {
  n: number;
  /** Why the phase was reopened. The agents that redo it are told. */
  note: string | null;
  /** A person has changed its documents by hand. */
  isEdited: boolean;
  hasBegun: boolean;
}

/** What a person changed about a phase when they approved the one before it. */
export interface PhaseChange {
  goal?: string;
  personas?: string[];
  skills?: string[];
  outputs?: string[];
}

/** The state of the files at the end of a phase. Each checkpoint holds the hash of the one before it. */
export interface Checkpoint {
  phase: string;
  commit: string;
  /** SHA-256 hashes, by path. */
  documents: Record<string, string>;
  product: string;
  previous: string | null;
  hash: string;
}

export const pathOf = ({ name }: PhaseDocument): string => LIFECYCLE_FOLDER + name;

export const passOf = ({ passes }: RunState, phase: string): PhasePass =>
  passes.get(phase) ?? { n: 1, note: null, isEdited: false, hasBegun: false };

export const writersOf = ({ documents }: Phase): string[] => unique(documents.flatMap(({ by }) => by ?? []));

export function withPhaseChange(
  phase: Phase,
  { goal = phase.goal, skills = phase.skills, personas, outputs = [] }: PhaseChange,
): Phase {
  const [lead] = personas ?? writersOf(phase);
  // New personas replace the dropped ones, in order. Any further new personas write the new outputs.
  const dropped = writersOf(phase).filter((name) => personas && !personas.includes(name));
  const fresh = personas?.filter((name) => !writersOf(phase).includes(name)) ?? [];
  const more = outputs.filter((name) => !phase.documents.some((known) => known.name === name));
  const documents = [
    ...phase.documents,
    ...more.map(
      (name, at): PhaseDocument => ({ name, by: fresh[dropped.length + at] ?? lead, sections: [], form: 'prose' }),
    ),
  ];
  const replacementFor = (by: string): string | undefined =>
    dropped.includes(by) ? (fresh[dropped.indexOf(by)] ?? fresh.at(-1) ?? lead) : by;
  return {
    ...phase,
    goal,
    skills,
    documents: documents.map((item) => (item.by ? { ...item, by: replacementFor(item.by) } : item)),
  };
}

/** The playbook's phases, as the approvals have changed them. */
export const phasesOf = ({ manifest, phaseChanges }: RunState): Phase[] =>
  manifest.playbook.phases.map((phase) => {
    const change = phaseChanges.get(phase.name);
    return change ? withPhaseChange(phase, change) : phase;
  });

export const phaseNamed = (state: RunState, name: string): Phase =>
  required(
    phasesOf(state).find((phase) => phase.name === name),
    `phase ${name}`,
  );

export const phasesLeft = (state: RunState): Phase[] =>
  phasesOf(state).filter(
    ({ name, onDemand }) => !state.finishedPhases.includes(name) && (!onDemand || state.requested === name),
  );

/** Lists a phase's goal, personas, skills and outputs. */
export function describePhase(phase: Phase): string[] {
  const personas = unique([...writersOf(phase), ...phase.panels.flatMap((panel) => panel.personas)]);
  const planned = [
    ...(phase.does.includes('plan') ? ['planner'] : []),
    ...(phase.does.includes('build') ? ['those of the plan'] : []),
  ];
  const rows = {
    Goal: [phase.goal],
    Personas: [...planned, ...personas],
    Skills: phase.skills,
    Outputs: phase.documents.map(({ name }) => name),
  };
  return Object.entries(rows).map(([label, items]) => `${label}: ${items.filter(Boolean).join(', ') || 'none'}`);
}

export const phaseLabel = ({ name, title }: Phase): string => (title ? `${name} ${title}` : name);

export const judgePanelName = (phase: string): string => `${phase}-judge`;
