import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import v8 from 'node:v8';
import { Language as Grammar, Parser, type Tree } from 'web-tree-sitter';
import type { Language } from './language.ts';

const grammars = new Map<Language, Promise<Grammar>>();
let engine: Promise<Parser> | undefined;

/** The build puts these files beside the bundle. Run from source, they come from their packages. */
function readWasm(specifier: string): Buffer {
  const bundled = fileURLToPath(new URL(`wasm/${path.basename(specifier)}`, import.meta.url));
  return fs.readFileSync(fs.existsSync(bundled) ? bundled : createRequire(import.meta.url).resolve(specifier));
}

async function start(): Promise<Parser> {
  // Optimising a grammar's lexer costs V8 far more than all the parsing of one change.
  if (!process.versions.bun) v8.setFlagsFromString('--liftoff-only');
  await Parser.init({ wasmBinary: readWasm('web-tree-sitter/web-tree-sitter.wasm') });
  return new Parser();
}

async function load(language: Language): Promise<{ parser: Parser; grammar: Grammar }> {
  engine ??= start();
  const parser = await engine;
  const loading =
    grammars.get(language) ?? Grammar.load(readWasm(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${language}.wasm`));
  grammars.set(language, loading);
  return { parser, grammar: await loading };
}

/** Why the parser for this language cannot start, or null if it can. */
export const loadFault = (language: Language): Promise<string | null> =>
  load(language).then(
    () => null,
    (error: unknown) => String(error),
  );

/** The tree lives outside the JavaScript heap: the caller must `delete()` it. */
export async function parse(text: string, language: Language): Promise<Tree> {
  const { parser, grammar } = await load(language);
  const tree = parser.setLanguage(grammar).parse(text);
  if (!tree) throw new Error(`The ${language} grammar gave no syntax tree.`);
  return tree;
}
