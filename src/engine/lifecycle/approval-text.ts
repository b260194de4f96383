// What an approval shows. It is all in the question's text, so that every front end has it.
import { gapsIn } from '../../core/checks/check.ts';
import type { Phase } from '../../core/config/playbook.ts';
import { lacksSettings } from '../../core/config/playbook-traits.ts';
import type { SignedContent } from '../../core/lifecycle/approval.ts';
import { describePhase, isJudgePanel, judgePanelName, phaseLabel, phasesOf } from '../../core/lifecycle/phases.ts';
import { assumptionsOf, describeDecided } from '../../core/planning/interview.ts';
import { productIn } from '../../core/product/product.ts';
import { describeFinding, openAdvice } from '../../core/review/review.ts';
import { lastResults, type RunState, tipOf } from '../../core/run/state.ts';
import { oneLine } from '../../core/text.ts';
import { bullets } from '../prompts.ts';
import type { Run } from '../run.ts';
import { describeSettings, latestFacts } from './briefs.ts';

export const TO_CHANGE_A_SETTING = 'To change a deploy setting, edit loki.yaml and run `loki resume`.';

const titled = (title: string, items: readonly string[]): string[] =>
  items.length > 0 ? [`${title}:`, bullets(items)] : [];

const showCommands = (state: RunState, { documents }: SignedContent): string[] =>
  Object.keys(documents).map((file) => `git show ${tipOf(state).slice(0, 12)}:${file}`);

function adviceFrom(state: RunState, title: string, isWanted: (panel: string) => boolean): string[] {
  const advice = openAdvice(state).filter(({ panel }) => isWanted(panel));
  const hasMet = state.panelResults.some(({ panel }) => isWanted(panel));
  if (advice.length === 0) return hasMet ? [`${title}: none.`] : [];
  return titled(
    title,
    advice.map((finding) => oneLine(describeFinding(finding), 1000)),
  );
}

const judgesAdvice = (state: RunState, { name }: Phase): string[] =>
  adviceFrom(state, "The judge's advice", (panel) => panel === judgePanelName(name));

function aboutProduct(state: RunState): string[] {
  const { base, run } = state.manifest;
  const results = latestFacts(state);
  return [
    ...(productIn(results) ? [`Try it before you sign: \`loki preview ${run}\``] : []),
    `The product: git diff ${base.slice(0, 12)} ${tipOf(state).slice(0, 12)}`,
    ...gapsIn(results).map(({ reason }) => `Not shown: ${oneLine(reason)}`),
  ];
}

const STAGING_SETTINGS = `deploy:
  staging: sh deploy.sh up
  smoke: sh deploy.sh smoke
  files: [deploy.sh] # optional: an agent writes these
  target: WHERE IT IS TO RUN # optional: told to that agent
  journeys: ADDRESS OF STAGING # optional: the journeys run there, and leave data`;

const PRODUCTION_SETTINGS = `deploy:
  production: COMMAND THAT DEPLOYS
  health: COMMAND THAT FAILS UNLESS IT WORKS
  rollback: COMMAND THAT TAKES IT BACK`;

/** Tells a person how to give a phase the settings that it lacks. */
export const howToDeploy = (phase: Phase): string =>
  `${phaseLabel(phase)} runs only with settings like these in loki.yaml. Add them at any time, and \`loki resume\` asks you to sign them.\n` +
  (phase.does.includes('stage') ? STAGING_SETTINGS : PRODUCTION_SETTINGS);

function aboutNext(state: RunState, next: Phase): string[] {
  if (lacksSettings(next, state.deploy)) return [howToDeploy(next)];
  return titled(`Next is ${phaseLabel(next)}; \`loki approve --next\` changes it`, describePhase(next));
}

export function describeApproval(state: RunState, phase: Phase, content: SignedContent, next: Phase | null): string {
  const { product } = content;
  return [
    `Approve ${phaseLabel(phase)}?${phase.deferredTo ? ` This may wait until ${phase.deferredTo}.` : ''}`,
    bullets([...showCommands(state, content), ...(product ? aboutProduct(state) : [])]),
    ...judgesAdvice(state, phase),
    ...(product ? adviceFrom(state, "The reviewers' advice", (panel) => !isJudgePanel(state, panel)) : []),
    ...titled('Assumed without asking you', product ? [] : assumptionsOf(state).map(describeDecided)),
    ...(next ? aboutNext(state, next) : []),
  ].join('\n');
}

export function describeDeployApproval(run: Run, phase: Phase, content: SignedContent): string {
  const { state } = run;
  return [
    `Approve the deployment, for ${phaseLabel(phase)} and later phases?`,
    ...titled(
      'Loki then follows these settings, and runs their commands outside the sandbox, with your environment',
      describeSettings(run, phasesOf(state)),
    ),
    ...titled('An agent wrote these files, so read them first', showCommands(state, content)),
    ...judgesAdvice(state, phase),
    ...titled(
      'Not shown',
      gapsIn(lastResults(state)).map(({ reason }) => oneLine(reason)),
    ),
    TO_CHANGE_A_SETTING,
  ].join('\n');
}
