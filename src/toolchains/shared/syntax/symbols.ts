import { importsOf, writesOf } from './names.ts';
import { ancestorsOf, memoised, type Node, type Source } from './source.ts';
import { around, FUNCTIONS, field, partsOf } from './syntax.ts';
import { isTestCode } from './tests.ts';
import { isComment, isDocstring } from './tokens.ts';

/** A function, class, type or exported constant that other files can use. */
export interface PublicSymbol {
  file: string;
  name: string;
  node: Node;
  hasDocComment: boolean;
}

export const publicSymbolsOf = memoised((source: Source): PublicSymbol[] => {
  const found = { javascript: exported, python: unhidden, go: capitalised, rust: markedPub }[source.family](source);
  const symbols = found.flatMap(([name, node]) =>
    name && /^[\p{L}\w$]+$/u.test(name) && !isTestCode(source, node)
      ? { file: source.file, name, node, hasDocComment: hasDocComment(source, node) }
      : [],
  );
  return symbols.filter(({ name }, at) => symbols.findIndex((other) => other.name === name) === at);
});

type Named = [name: string | undefined, declaration: Node];

const named = (node: Node): Named => [field(node, 'name')?.text, node];

function exported(source: Source): Named[] {
  const declared = (node: Node): Named[] =>
    (/^(lexical|variable)_declaration$/.test(node.type) ? partsOf(node) : [node]).map(named);
  const top = partsOf(source.root);
  const locals = new Map(top.flatMap((node) => declared(field(node, 'declaration') ?? node)));
  // What a file only passes on is declared, and documented, elsewhere.
  const local = (name: string | undefined, value: Node | null, fallback: Node): Named[] =>
    importsOf(source).has(value?.text ?? '') ? [] : [[name, locals.get(value?.text) ?? fallback]];
  const modern = top
    .filter((node) => node.type === 'export_statement' && !field(node, 'source'))
    .flatMap((node) => {
      const declaration = field(node, 'declaration');
      if (declaration) return declared(declaration);
      return partsOf(partsOf(node).find(({ type }) => type === 'export_clause')).flatMap((entry) =>
        local((field(entry, 'alias') ?? field(entry, 'name'))?.text, field(entry, 'name'), entry),
      );
    });
  const common = writesOf(source).flatMap(({ node, target, value }): Named[] => {
    const [isExport, member] = /^(?:module\.)?exports(?:\.([\w$]+))?$/.exec(target) ?? [];
    if (!isExport || !value || around(node, FUNCTIONS)) return [];
    if (member || value.type !== 'object') return local(member ?? (field(value, 'name') ?? value).text, value, node);
    return partsOf(value).flatMap((entry) =>
      local((field(entry, 'key') ?? field(entry, 'name') ?? entry).text, field(entry, 'value') ?? entry, entry),
    );
  });
  return [...modern, ...common].filter(([name]) => name !== 'default' && !name?.startsWith('_'));
}

function unhidden(source: Source): Named[] {
  if (/(^|\/)_(?!_init__)[^/]*(\/|$)/.test(source.file)) return [];
  const listed = writesOf(source)
    .find(({ target }) => target === '__all__')
    ?.value?.text.match(/\w+/g);
  return partsOf(source.root)
    .map((node) => field(node, 'definition') ?? node)
    .filter(({ type }) => /^(function|class)_definition$/.test(type))
    .map(named)
    .filter(([name = '']) => (listed ? listed.includes(name) : !name.startsWith('_') && name !== 'main'));
}

function capitalised({ root, text }: Source): Named[] {
  if (/^package main\b/m.test(text)) return [];
  return root
    .descendantsOfType(['function_declaration', 'method_declaration', 'type_spec'])
    .map(named)
    .filter(([name = '', node]) => /^\p{Lu}/u.test(name) && !around(node, FUNCTIONS));
}

const markedPub = ({ root }: Source): Named[] =>
  root
    .descendantsOfType(['function_item', 'struct_item', 'enum_item', 'trait_item', 'type_item', 'const_item'])
    .filter((node) => node.firstNamedChild?.text === 'pub')
    .map(named);

function hasDocComment({ family }: Source, node: Node): boolean {
  if (family === 'python') return partsOf(field(node, 'body')).slice(0, 1).some(isDocstring);
  const wrappers = ancestorsOf(node).filter(({ type }) =>
    /^(export_statement|expression_statement|(lexical|variable|type)_declaration)$/.test(type),
  );
  return [node, ...wrappers].some((declaration) => {
    let below = declaration;
    let above = declaration.previousNamedSibling;
    while (above?.type === 'attribute_item') [below, above] = [above, above.previousNamedSibling];
    if (!above || !isComment(above) || below.startPosition.row - above.endPosition.row > 1) return false;
    return (
      family === 'go' || /^\/(\*\*|\/\/)\W*\w/.test(above.text) || (family === 'rust' && above.text.startsWith('///'))
    );
  });
}
