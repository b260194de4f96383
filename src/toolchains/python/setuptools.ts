// The requirements that setup.py and setup.cfg spell out. Loki runs neither file to find them.

const REQUIREMENT_KEYS = ['install_requires', 'setup_requires', 'tests_require'];

export function inSetupCfg(text: string): string[] {
  const found: string[] = [];
  let section = '';
  let isWanted = false;
  for (const line of text.split(/\r\n?|\n/)) {
    if (/^\s*([#;]|$)/.test(line)) continue;
    if (line.startsWith('[')) section = line.trim();
    if (/^\s/.test(line)) {
      if (isWanted) found.push(line);
      continue;
    }
    const [, key = '', value = ''] = /^([^=:]*)[=:](.*)/.exec(line) ?? [];
    isWanted = section === '[options.extras_require]' || REQUIREMENT_KEYS.includes(key.trim().replaceAll('-', '_'));
    // On the key's own line, semicolons separate requirements.
    if (isWanted) found.push(...value.split(';'));
  }
  return found;
}

const TOKEN = /#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|"[^"\n]*"|'[^'\n]*'|\w+|[+=!]?=|\n|\S/g;
const REQUIREMENT = /^[\w.-]+(?<!\.txt|\.in)\s*($|[[<>=!~;@(])/;
const ADDS_TO = /^(\] )?(\[ \S+ \] )?(\+?= |\. (append|extend|update) )/;
/** The arguments of any other call, such as a file's name or a separator, are no requirements. */
const HOLDS_ITS_ARGUMENTS = /^(append|extend|update|dict|list|tuple|set|sorted|in|if|else|or|and)$/;

const isString = (token: string): boolean => /^["']./s.test(token);
const unquoted = (token: string): string => token.replace(/^("""|'''|["'])(.*)\1$/s, '$2');

/** The strings in the values of `install_requires` and its like, and in the variables that those values use. */
export function inSetupPy(text: string): string[] {
  const tokens = (text.match(TOKEN) ?? []).filter((token) => !token.startsWith('#'));
  const wanted = new Set([...REQUIREMENT_KEYS, 'extras_require']);
  const found: string[] = [];
  // The loop also visits the names that it adds.
  for (const name of wanted) {
    for (const [at, token] of tokens.entries()) {
      if (unquoted(token) !== name) continue;
      const isKey = isString(token) && tokens[at + 1] === ':';
      if (!isKey && !ADDS_TO.test(`${tokens.slice(at + 1, at + 7).join(' ')} `)) continue;
      for (const part of partsOfValue(tokens, tokens[at + 1] === ']' ? at + 2 : at + 1)) {
        if (isString(part)) found.push(...unquoted(part).split('\n'));
        else wanted.add(part);
      }
    }
  }
  return found.map((line) => line.trim()).filter((line) => REQUIREMENT.test(line));
}

/** The strings and names from `start` to the end of that argument or statement, without keys, indexes and operands. */
function partsOfValue(tokens: readonly string[], start: number): string[] {
  const parts: string[] = [];
  /** For each open bracket, whether what it holds is part of the value. */
  const open: boolean[] = [];
  for (let at = start; at < tokens.length; at++) {
    const [before = '', token = '', after = ''] = [tokens[at - 1], tokens[at], tokens[at + 1]];
    if (open.length === 0 && /^[,\n)\]}]$/.test(token) && before !== '\\') break;
    const isInValue = open.at(-1) ?? true;
    if (/^[([{]$/.test(token)) {
      const isCallOrIndex = /[\w)\]]$/.test(before) && !HOLDS_ITS_ARGUMENTS.test(before);
      open.push(isInValue && !isCallOrIndex);
    } else if (/^[)\]}]$/.test(token)) open.pop();
    else if (isInValue && /^["'\w]/.test(token) && !/^([:(]|[=!]?=)$/.test(after) && !/^[=!]=$/.test(before))
      parts.push(token);
  }
  return parts;
}
