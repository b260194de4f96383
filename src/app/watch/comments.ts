// Decides which comments on a pull request ask Loki for something, and words the request.
import { clip, oneLine, unique } from '../../core/text.ts';
import type { PullComment } from '../../forges/forge.ts';
import { visible } from '../../forges/visible.ts';
import { plain } from '../../report/plain.ts';
import { loginOf } from '../setup/issue-spec.ts';
import { answeredIn, isLokisReply } from './replies.ts';
import type { PullMemory } from './state.ts';
import { subjectOf, type Watcher } from './watcher.ts';

const MAX_COMMENT = 20_000;
const MAX_AT_ONCE = 50;

const TO_LOKI = /^[@/]?loki(?![\w'’-])/i;
/** It starts by naming another person, or with another tool's command, such as `/retest`. */
const TO_SOMEONE_ELSE = /^[@/][\w-]+(?:[\s,:]|$)/;
const THANKS =
  /(?:lgtm|looks? (?:good|great)|to me|now|thanks?|thank you|thx|ok|okay|great|nice|perfect|good|work|done|approved?|loki|1)(?![a-z])|:[\w+]+:/gi;

const isOnlyThanks = (words: string): boolean => words.length < 100 && !/[\p{L}\p{N}]/u.test(words.replace(THANKS, ''));

const wordsOf = ({ body }: PullComment): string => clip(plain(visible(body)).trim(), MAX_COMMENT);

/** In the main conversation people also talk to each other, so there a comment must address Loki. */
export function asksLoki(comment: PullComment): boolean {
  if (isLokisReply(comment)) return false;
  const words = wordsOf(comment).replace(/^>.*$/gm, '').trim();
  if (isOnlyThanks(words)) return false;
  return TO_LOKI.test(words) || (comment.isReview && !TO_SOMEONE_ELSE.test(words));
}

export interface Asked {
  causes: string[];
  threads: (string | null)[];
  request: string;
}

/** The request that trusted people's new comments make, or null. Any other new comment is remembered as seen. */
export async function askedInComments(watcher: Watcher, number: number, memory: PullMemory): Promise<Asked | null> {
  const { reviews } = watcher.place.project;
  const all = await reviews.comments(number);
  const fresh = all.filter((comment) => !memory.seen.includes(comment.id) && asksLoki(comment));
  if (fresh.length === 0) return null;

  const answered = await answeredIn(watcher, all);
  const trusted: PullComment[] = [];
  for (const comment of fresh.filter(({ id }) => !answered.includes(id))) {
    const standing = await watcher.standingOf(comment.author);
    if (standing === 'trusted') trusted.push(comment);
    else {
      const who = standing === 'bot' ? 'is a bot' : 'may not push to the repository';
      watcher.note('ignored', subjectOf('pull', number), `Ignored a comment by ${loginOf(comment)}, who ${who}.`);
    }
  }
  const resolved = trusted.some(({ thread }) => thread) ? await reviews.resolvedThreads(number) : new Set();
  const open = trusted.filter(({ thread }) => !resolved.has(thread));
  memory.seen.push(...fresh.filter((comment) => !open.includes(comment)).map(({ id }) => id));
  watcher.save();

  const taken = open.slice(0, MAX_AT_ONCE);
  if (taken.length === 0) return null;
  const paragraphs: string[] = [];
  for (const comment of taken) paragraphs.push(...(await describe(watcher, comment, all, taken)));
  return {
    causes: taken.map(({ id }) => id),
    threads: unique(taken.map(({ thread }) => thread)),
    request: paragraphs.join('\n\n'),
  };
}

/** A comment, and what trusted people said before it in its thread. */
async function describe(
  watcher: Watcher,
  comment: PullComment,
  all: readonly PullComment[],
  taken: readonly PullComment[],
): Promise<string[]> {
  const { place, thread } = comment;
  const where = place ? ` on ${oneLine(place.file)}${place.line ? `, line ${place.line}` : ''}` : '';
  const paragraphs = [`${loginOf(comment)} wrote${where}:`, wordsOf(comment)];
  const before = all.slice(0, all.indexOf(comment)).filter((other) => thread && other.thread === thread);
  if (before.some((other) => taken.includes(other))) return paragraphs;
  for (const other of before.filter((one) => !isLokisReply(one)))
    if ((await watcher.standingOf(other.author)) === 'trusted')
      paragraphs.push(`For context, ${loginOf(other)} wrote earlier in that thread: ${oneLine(wordsOf(other), 1000)}`);
  return paragraphs;
}
