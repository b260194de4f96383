const RISK_LEVELS = {
  'mass-deletion': 'halt',
  symlink: 'halt',
  permissions: 'halt',
  rules: 'halt',
  ci: 'ask',
  deployment: 'ask',
  migration: 'ask',
  constitution: 'ask',
  dependency: 'ask',
  service: 'ask',
  deletion: 'note',
  binary: 'note',
  executable: 'note',
  submodule: 'note',
  suppression: 'note',
} as const;

export type RiskKind = keyof typeof RISK_LEVELS;

/** A change that may need a person's approval even if all tests pass. */
export interface Risk {
  kind: RiskKind;
  /** A file, a package or a host. An approval applies to one kind and subject. */
  subject: string;
  text: string;
}

export const riskId = ({ kind, subject }: Risk): string => `${kind}:${subject}`;

export const halts = ({ kind }: Risk): boolean => RISK_LEVELS[kind] === 'halt';

export const needsApproval = ({ kind }: Risk): boolean => RISK_LEVELS[kind] !== 'note';

export const isHaltId = (id: string): boolean => RISK_LEVELS[id.split(':', 1)[0] as RiskKind] === 'halt';
