import { Composer, type CST, isAlias, isMap, isScalar, isSeq, Lexer, LineCounter, type ParsedNode, Parser } from 'yaml';
import { LokiError } from '../core/errors.ts';
import { Data } from './data.ts';
import { MAX_DEPTH, tooDeep } from './limits.ts';

const MAX_ALIASED = 4_000_000;
const REMEDY = 'Correct the YAML there; indent with spaces.';

/** The library's own checks of repeated keys and of aliases take quadratic time, so both are done here. */
export function parseYamlData(text: string, name: string): Data {
  const counter = new LineCounter();
  const lineOf = (offset: number): number => counter.linePos(offset).line;
  const fail = (offset: number, problem: string): LokiError =>
    new LokiError(`${name} line ${lineOf(offset)} is not valid YAML: ${problem}.`, REMEDY);

  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false });
  const documents = [...composer.compose(tokens(text.replaceAll('\u00a0', ' '), counter, name), true, text.length)];
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) throw fail(error.pos[0], error.message);
  const [root, second] = documents.flatMap(({ contents }) => (contents && !isScalar(contents) ? [contents] : []));
  if (second) throw fail(second.range[0], 'a second document starts here');

  const anchors = new Map<string, { data: Data; size: number }>();
  let aliased = 0;

  function convert(node: ParsedNode | null | undefined): Data {
    if (!node) return new Data(null);
    const [start, end] = node.range;
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target) throw fail(start, `the alias *${node.source} has no finished anchor before it`);
      aliased += target.size;
      if (aliased <= MAX_ALIASED) return target.data;
      throw new LokiError(
        `${name} line ${lineOf(start)}: its YAML aliases expand past the limit of 4 MB.`,
        'Use fewer aliases, or write the values out.',
      );
    }
    const before = aliased;
    const data = new Data(contentOf(node), lineOf(start), lineOf(Math.max(start, end - 1)));
    if (node.anchor) anchors.set(node.anchor, { data, size: end - start + aliased - before });
    return data;
  }

  function contentOf(node: ParsedNode): Data['value'] {
    if (isScalar(node)) return node.type === 'PLAIN' && /^(~|null|)$/.test(node.source) ? null : node.source;
    if (isSeq(node)) return node.items.map((item) => convert(item as ParsedNode));
    const map = new Map<string, Data>();
    const merged: Data[] = [];
    for (const pair of isMap<ParsedNode, ParsedNode | null>(node) ? node.items : []) {
      const key = convert(pair.key).text;
      const value = convert(pair.value);
      if (map.has(key)) throw fail(pair.key?.range[0] ?? 0, `the key "${key}" is repeated`);
      if (key === '<<') merged.push(value);
      else map.set(key, value);
    }
    const inherited = merged.flatMap((data) => [data, ...data.list]).flatMap((data) => data.entries);
    for (const [key, value] of inherited) if (!map.has(key)) map.set(key, value);
    return map;
  }

  return convert(root);
}

function* tokens(text: string, counter: LineCounter, name: string): Generator<CST.Token> {
  const parser = new Parser(counter.addNewLine);
  counter.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(name, counter.lineStarts.length);
  }
  yield* parser.end();
}
