import type { PriceList } from '../core/agents/price.ts';
import type { DeployRunner } from '../core/config/deploy.ts';
import type { PromptContext } from '../core/config/memory.ts';
import type { Kit } from '../core/config/playbook.ts';
import type { SpecItem } from '../core/planning/spec.ts';
import type { Executor } from '../core/run/executor.ts';
import type { Topic } from '../core/run/question.ts';
import { allQuestions, type QuestionState, type RunState } from '../core/run/state.ts';
import type { Journal } from '../journal/journal.ts';
import type { Repo } from '../system/git/repo.ts';
import type { Control } from './control.ts';

/** What every part of the engine works with. */
export interface Run {
  /** Always current, as the journal updates it with each event. */
  readonly state: RunState;
  journal: Journal;
  repo: Repo;
  executor: Executor;
  kit: Kit;
  guide: PromptContext;
  priceOf: PriceList;
  operator: DeployRunner;
  /** Masks secrets in text that leaves the machine without going through the executor. */
  mask(text: string): string;
  /** Also masks the secrets that the spec itself holds. It is for commit messages, which get published. */
  maskAll(text: string): string;
  /** The list items of a change request, none of which a plan may drop. */
  itemsIn(text: string): SpecItem[];
  control: Control;
  /** Why this run's agents would have no sandbox. Null if they have one, or if the user has chosen to go without. */
  missingSandbox: { cause: string; remedy: string } | null;
  /** `--yes`. */
  acceptsQuote: boolean;
}

/** Records a question once, however often the run passes this point, and returns it with any answer. */
export function askPerson({ state, journal }: Run, key: string, topic: Topic, text: string): QuestionState {
  const asked = state.questions.find((question) => question.key === key);
  if (asked) return asked;
  journal.record({
    type: 'question.asked',
    id: `Q${allQuestions(state).length + 1}`,
    key,
    phase: state.phase ?? '',
    text,
    ...topic,
  });
  return state.questions.at(-1) as QuestionState;
}
