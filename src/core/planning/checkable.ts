// Detects criteria and commands that could never fail. A false alarm costs a paid attempt, so a doubtful case is
// accepted.

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

const PRAISE = setOf(`fast faster quick quickly snappy performant efficient efficiently scalable robust reliable
  reliably well good better great nice nicely pretty beautiful elegant modern polished intuitive friendly easy simple
  smooth smoothly seamless seamlessly maintainable readable usable pleasant professional gracefully`);

/** These words are vague by themselves, but can be exact with a subject: "the cookie is secure". */
const EMPTY_ALONE = setOf('works work correct correctly properly expected clean secure responsive improved quality');

const FILLER = setOf(`a an the it its this that everything all is are be been should must will has have make makes made
  ensure keep feel feels look looks run runs load loads perform performs handled and to as of for very more enough
  really highly high overall use user users experience performance code app application system feature page ui ux
  interface design implementation solution understand read maintain`);

const OBSERVABLE = /^(tests?|fails?|exits?|returns?|prints?|shows?|says?|logs?)$/;

/** True only for English praise with at most a bare subject, such as "search is fast". */
export function isVague(criterion: string): boolean {
  const text = criterion.trim().replace(/[.!]+$/, '');
  if (!/^[A-Za-z][A-Za-z ,-]*$/.test(text) || / -/.test(text)) return false;
  const words = text.replace(/^./, (first) => first.toLowerCase()).split(/[ ,-]+/);
  const significant = words.filter((word) => !FILLER.has(word.toLowerCase()));
  const isEmpty = (word: string): boolean => PRAISE.has(word.toLowerCase()) || EMPTY_ALONE.has(word.toLowerCase());
  const [subject, ...more] = significant.filter((word) => !isEmpty(word));
  if (subject === undefined) return significant.length > 0;
  if (more.length > 0 || /[A-Z]/.test(subject) || OBSERVABLE.test(subject)) return false;
  return PRAISE.has(significant.at(-1) ?? '');
}

const ALWAYS_PASSES = /^((\/usr)?\/bin\/)?(true|:|exit(\s+0)?$|echo|printf|pwd|sleep)(\s|$)/;
const PASSES_ON_ANY_INPUT = /^(cat|tee|tail|head|sort|wc)(\s|$)/;

/** Whether a shell line exits 0 whatever the project does. */
export function cannotFail(line: string): boolean {
  const bare = line
    .replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, 'x')
    .replace(/(^|\s)#.*/g, '')
    .trim();
  if (/\bset\s+-|\bexit\s+[^0\s]|\bexec\s|[(){}`]|\b(fi|done|esac)\b/.test(bare)) return false;
  const last = bare.split(/;|(?<![&|]\s*)\n/).findLast((statement) => statement.trim()) ?? '';
  if (last === '' || last.endsWith('&')) return true;
  const [first = '', ...rest] = last.split(/(&&|\|\|)/);
  let passes = pipelinePasses(first);
  for (let at = 0; at < rest.length; at += 2) {
    const next = pipelinePasses(rest[at + 1] ?? '');
    passes = rest[at] === '&&' ? passes && next : passes || next;
  }
  return passes;
}

function pipelinePasses(pipeline: string): boolean {
  const stages = pipeline.split('|');
  const last = stages.at(-1)?.trim() ?? '';
  return ALWAYS_PASSES.test(last) || (stages.length > 1 && PASSES_ON_ANY_INPUT.test(last));
}
