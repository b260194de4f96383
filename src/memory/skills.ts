import * as z from 'zod';
import type { AgentConfig } from '../core/config/agent-config.ts';
import { section } from '../core/config/schema.ts';
import { sha256 } from '../system/files.ts';
import type { Repo } from '../system/git/repo.ts';
import { shipped } from '../system/paths.ts';
import { readText } from '../system/text-file.ts';
import { readCommitted } from './committed.ts';
import { commaList as list, problemWith, readFrontMatter } from './front-matter.ts';
import { projectSkills, SKILLS_FOLDER, type SkillPlace, skillsIn, userSkills } from './skill-files.ts';

const LOOSE_FILE = new RegExp(`^${SKILLS_FOLDER}/(?!readme|\\.)[^/]+$`, 'i');
const STEPS = ['plan', 'build', 'test', 'research', 'review', 'vote', 'document'] as const;

/** A skill's text, with the words, paths and steps that select it. */
export interface Skill extends SkillPlace {
  description: string;
  /** Its whole file, and the part below the front matter. */
  source: string;
  text: string;
  /** It was written for another tool, so it is offered by its description and seldom given unasked. */
  isForOtherTool: boolean;
  words: string[];
  paths: string[];
  steps: string[];
  hash: string;
}

/** Where an agent finds a skill in its worktree. */
export const skillCopy = ({ name }: Pick<Skill, 'name'>): string => `.loki/skills/${name}/SKILL.md`;

const fieldsSchema = z.object({
  description: z.string({ error: 'the front matter needs one, which says when the skill applies' }),
  'disable-model-invocation': z.string().optional(),
  // Ignore other tools' keys, but reject a mistyped `loki` key. Otherwise the skill would silently never be selected.
  metadata: z
    .preprocess(
      (fields) => Object.fromEntries(Object.entries(fields ?? {}).filter(([key]) => /^loki/i.test(key))),
      section({
        'loki-words': list.default([]),
        'loki-paths': list.default([]),
        'loki-steps': list.pipe(z.array(z.enum(STEPS))).default(['build', 'research']),
      }),
    )
    .prefault({}),
});

function parseSkill(place: SkillPlace, source: string): Skill {
  const { fields, body } = readFrontMatter(source, fieldsSchema);
  const { 'loki-words': words, 'loki-paths': paths, 'loki-steps': steps } = fields.metadata;
  const isForOtherTool = place.origin !== 'loki' && !place.file.startsWith(`${SKILLS_FOLDER}/`);
  // Its author wants only a person to start it, as with a deployment.
  const text = /^(true|yes)$/i.test(fields['disable-model-invocation'] ?? '') ? '' : body;
  const { description } = fields;
  return { ...place, description, source, text, isForOtherTool, words, paths, steps, hash: sha256(source) };
}

/**
 * Loads the built-in skills, those that the user keeps for the `readers`, and those in a commit. A later one replaces an
 * earlier one of the same name, and an empty one removes it.
 */
export async function loadSkills(
  at: { repo: Repo; commit: string } | null,
  readers: readonly AgentConfig[] = [],
): Promise<{ skills: Skill[]; problems: string[] }> {
  const listing = at ? await at.repo.list(at.commit) : new Map();
  const loose = [...listing.keys()].filter((file) => LOOSE_FILE.test(file));
  const problems = loose.map((file) => problemWith(file, `a skill is ${SKILLS_FOLDER}/NAME/SKILL.md`));
  const skills = new Map<string, Skill>();
  const places = [...skillsIn(shipped('kit', 'skills'), 'loki'), ...userSkills(readers), ...projectSkills(listing)];
  for (const place of places) {
    const { name, file, origin } = place;
    try {
      const source = at && origin === 'project' ? await readCommitted(at.repo, at.commit, file) : readText(file, 'it');
      skills.set(name, parseSkill(place, source));
    } catch (error) {
      problems.push(problemWith(file, error));
    }
  }
  return { skills: [...skills.values()].filter(({ text }) => text), problems };
}
