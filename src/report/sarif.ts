import { unique } from '../core/text.ts';
import type { Diagnostic } from './diagnostics.ts';
import type { Receipt } from './receipt/schema.ts';

const ruleOf = (id: string) => ({
  id,
  shortDescription: { text: `Loki's check "${id}"` },
  fullDescription: { text: `The check "${id}" failed (an error), or left something unshown (a warning).` },
  help: {
    text: 'The message gives the cause. Run `loki verify` on the branch to see it with the rest of the receipt.',
  },
});

/**
 * Builds a SARIF 2.1.0 report. GitHub rejects a result without a location, so one that names no file goes on line 1 of
 * `anchor`.
 */
export function sarifOf(receipt: Receipt, diagnostics: readonly Diagnostic[], anchor: string): object {
  const rules = unique([...receipt.facts.map(({ id }) => id), ...diagnostics.map(({ check }) => check)]);
  const results = diagnostics.map(({ check, level, text, place }) => {
    const { file, line } = place ?? { file: anchor, line: 1 };
    const artifactLocation = { uri: file.split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' };
    return {
      ruleId: check,
      ruleIndex: rules.indexOf(check),
      level,
      // SARIF treats [words](address) as a link even in plain text, so break that pattern.
      message: { text: `${place ? '' : 'About the whole change: '}${text.replaceAll('](', '] (')}` },
      locations: [{ physicalLocation: { artifactLocation, region: { startLine: line } } }],
    };
  });
  const { loki: version, headline, base, head } = receipt;
  const tool = { driver: { name: 'Loki', version, rules: rules.map(ruleOf) } };
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool, results, properties: { headline, base, head } }],
  };
}
