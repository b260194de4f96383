import { shippedPersonas } from '../../src/app/knowledge/personas.ts';
import { configSchema } from '../../src/core/config/config.ts';
import { fold } from '../../src/core/fold/index.ts';
import { planSchema } from '../../src/core/planning/plan.ts';
import { planFor } from './library.js';

export const manifest = (config = {}) => ({
  format: 1,
  loki: 'test',
  run: 'R',
  base: 'base',
  branch: 'loki/R',
  spec: {
    source: null,
    format: 'prose',
    title: 'Spec',
    text: '',
    files: [],
    items: [],
    requirements: [],
    tasks: [],
    warnings: [],
  },
  config: configSchema.parse({ agents: [{ type: 'claude' }], ...config }),
  playbook: { name: 'build', description: '', attempts: 5, patience: 3, phases: [] },
  personas: shippedPersonas(),
  approvers: [],
  parallel: 4,
  model: null,
  given: null,
  checker: null,
});

/** Numbers events, a second apart, behind the start of a run with these tasks. */
export const entriesOf = (tasks, events = [], config = {}) =>
  [
    { type: 'run.started', ...manifest(config) },
    { type: 'plan.accepted', plan: planSchema.parse(planFor(tasks)) },
    ...events,
  ].map((event, index) => ({ seq: index + 1, at: new Date(index * 1000).toISOString(), ...event }));

export const stateOf = (...args) => fold(entriesOf(...args));

export const callStarted = (id, more) => ({
  type: 'call.started',
  id,
  key: `k${id}`,
  step: 'build',
  agent: 0,
  reservedUsd: null,
  ...more,
});

export const callFinished = (id, usd, outcome = 'replied') => ({
  type: 'call.finished',
  id,
  outcome,
  reply: {},
  detail: '',
  usage: { usd },
  work: null,
});
