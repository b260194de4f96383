import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { isPlaceholder } from './heuristics.ts';
import { type Match, matchesIn } from './patterns.ts';

export interface Text {
  file: string;
  text: string;
}

interface Secret<T extends Text = Text> extends Omit<Match, 'at'> {
  source: T;
  line: number;
}

/** The first obeys comments in the scanned text. patterns.ts replaces the others, and can tell test data from a real secret. */
const LEFT_OUT = /-(filter-comments|privatekey|basicauth|database-connection-string|gcp)$/;

const config = {
  rules: rules.filter(({ meta }) => !LEFT_OUT.test(meta.id)).map((rule) => ({ id: rule.meta.id, rule })),
};

/** All texts go in one call, as secretlint's profiler makes each call slower than the last. */
async function providersTokens(texts: readonly Text[]): Promise<Match[]> {
  const content = texts.map(({ text }) => text).join('\n');
  const { messages } = await lintSource({
    source: { content, filePath: 'change.txt', ext: '.txt', contentType: 'text' },
    options: { config, noPhysicFilePath: true },
  });
  return messages.flatMap(({ ruleId, messageId, range: [at, end], data }): Match[] => {
    // Some rules report a range that starts at the name before the secret; their data holds the secret itself.
    const near = content.slice(at, end + 200);
    const quoted = Object.values(data ?? {})
      .map(String)
      .filter((value) => value.length >= 20 && near.includes(value));
    const value = quoted[0] ?? content.slice(at, end);
    if (messageId === 'AWSAccountID' || isPlaceholder(value)) return [];
    return [{ at, value, kind: `a credential (${ruleId.replace(/^.*-rule-/, '')})`, form: 'token' }];
  });
}

/**
 * The secrets in some texts. One that several rules match is given once, as the surest rule saw it.
 * `knownMatches` finds the values that the caller knows to be secret.
 */
export async function scan<T extends Text>(
  texts: readonly T[],
  knownMatches: (text: string) => Match[] = () => [],
): Promise<Secret<T>[]> {
  const tokens = await providersTokens(texts);
  let end = 0;
  return texts.flatMap((source) => {
    const start = end;
    end += source.text.length + 1;
    const own = tokens.filter(({ at }) => at >= start && at < end).map((match) => ({ ...match, at: match.at - start }));
    const found: Secret<T>[] = [];
    for (const { at, ...match } of [...knownMatches(source.text), ...own, ...matchesIn(source.file, source.text)]) {
      const line = source.text.slice(0, at).split('\n').length;
      const isRepeat = (other: Secret): boolean =>
        other.line === line && (other.value.includes(match.value) || match.value.includes(other.value));
      if (!found.some(isRepeat)) found.push({ ...match, source, line });
    }
    return found;
  });
}
