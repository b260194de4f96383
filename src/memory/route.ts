import type { Step } from '../core/agents/agent.ts';
import type { Subject } from '../core/config/memory.ts';
import { matcher, tidy } from '../core/paths.ts';
import { unique } from '../core/text.ts';
import type { Skill } from './skills.ts';
import { singular, termsOf, wordsOf } from './words.ts';

const LEAST_SHARED_WITH_DESCRIPTION = 3;

const spaced = (text: string): string => ` ${wordsOf(text).map(singular).join(' ')} `;

/** The skills that this work calls for: the project's first, then those with the most signs. */
export function route(skills: readonly Skill[], step: Step, subject: Subject): Skill[] {
  const candidates = skills.filter(({ steps }) => steps.includes(step));
  if (candidates.length === 0) return [];
  const title = spaced(subject.title);
  const text = spaced(subject.text);
  const signsOf = (skill: Skill): number => {
    if (skill.words.length + skill.paths.length === 0) return signsByDescription(skill, subject);
    const words = skill.words
      .map(spaced)
      .map((word): number => (title.includes(word) ? 2 : Number(text.includes(word))));
    const isOnPath = subject.paths.map(tidy).some(matcher(skill.paths));
    return words.reduce((sum, weight) => sum + weight, isOnPath ? 2 : 0);
  };
  return candidates
    .map((skill) => ({ skill, signs: signsOf(skill) }))
    .filter(({ signs }) => signs > 0)
    .sort((a, b) => Number(b.skill.isProjects) - Number(a.skill.isProjects) || b.signs - a.signs)
    .map(({ skill }) => skill);
}

/** A skill that was written for another tool has no route, only a name and a description. */
function signsByDescription({ name, description }: Skill, { title, text, paths }: Subject): number {
  const terms = new Set(termsOf([title, text, ...paths].join('\n')));
  const shared = unique(termsOf(description)).filter((term) => terms.has(term)).length;
  const isNamed = termsOf(name).length > 0 && termsOf(name).every((term) => terms.has(term));
  return (isNamed ? 2 : 0) + Number(shared >= LEAST_SHARED_WITH_DESCRIPTION);
}
