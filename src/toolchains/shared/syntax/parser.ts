import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import v8 from 'node:v8';
import { Language as Grammar, Parser, type Tree } from 'web-tree-sitter';

const grammars = new Map<string, Promise<Grammar>>();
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

async function load(name: string): Promise<{ parser: Parser; grammar: Grammar }> {
  engine ??= start();
  const parser = await engine;
  const loading = grammars.get(name) ?? Grammar.load(readWasm(`@vscode/tree-sitter-wasm/wasm/${name}.wasm`));
  grammars.set(name, loading);
  return { parser, grammar: await loading };
}

/** Why the parser for this grammar cannot start, or null if it can. */
export const loadFault = (name: string): Promise<string | null> =>
  load(name).then(
    () => null,
    (error: unknown) => String(error),
  );

/** The tree lives outside the JavaScript heap: the caller must `delete()` it. */
export async function parse(text: string, name: string): Promise<Tree> {
  const { parser, grammar } = await load(name);
  const tree = parser.setLanguage(grammar).parse(text);
  if (!tree) throw new Error(`The grammar ${name} gave no syntax tree.`);
  return tree;
}
