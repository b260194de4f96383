import { importsOf, writesOf } from '../../shared/syntax/names.ts';
import type { Node, Source } from '../../shared/syntax/source.ts';
import type { Named } from '../../shared/syntax/symbols.ts';
import { named } from '../../shared/syntax/symbols.ts';
import { around, FUNCTIONS, field, partsOf } from '../../shared/syntax/syntax.ts';

/** What a file exports, as an ES module or through `module.exports`. */
export function exported(source: Source): Named[] {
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
