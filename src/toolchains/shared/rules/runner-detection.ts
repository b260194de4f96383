import { importsOf } from '../syntax/names.ts';
import type { Node, Source } from '../syntax/source.ts';
import { callsIn, choicesIn, IFS, RETURNS } from '../syntax/syntax.ts';
import { isTestCode } from '../syntax/tests.ts';
import type { Rule } from './rule.ts';

/** Files whose job is to know about tests, or to differ between environments. */
const TOOLING =
  /(^|\/)(scripts?|tools?|bench\w*|\.\w+|config|settings|\w*testing|test_?(utils?|helpers?))\/|(^|[/.])(config|conf|settings|setup|manage|noxfile|gulpfile|env|build|\.\w+rc)(\.\w+)+$/i;

/** What only a test runner sets or loads. */
const RUNNER_SIGNS = [
  /\b(NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST|PYTEST_CURRENT_TEST)\b/,
  /(_ENV|\.MODE)\b["'\])]*\s*[!=]==?\s*["']test["']/,
  /["'](pytest|unittest)["'].* in\s+sys\.modules/,
  /\btesting\.Testing\(\)|\bflag\.Lookup\("test\.|\bcfg!\(\s*(not\()?test\b/,
];
const CALLER =
  /(require\.main|module\.parent)\??\.(filename|path|id)|Error\(\)\)?\.stack|\bco_(file)?name\b|\bstack\(\)\[\d/;

/**
 * Code that gives another value under test, or that reads what the tests hold. The way that only users take is often
 * an old line, which mutation does not try.
 */
export const runnerDetection: Rule = {
  id: 'detects-tests',
  remedy: 'Make the code behave the same under test. Pass in whatever has to differ.',
  find: (source) =>
    TOOLING.test(source.file)
      ? []
      : [
          ...runnerChecks(source).map((node) => ({ node, what: 'asks whether it runs under a test' })),
          ...testFilesRead(source).map((node) => ({ node, what: "reads the tests' own files" })),
        ].filter(({ node }) => !isTestCode(source, node)),
};

/** A branch that gives no value, as when a server is not started under test, changes no result. */
function runnerChecks({ root }: Source): Node[] {
  return choicesIn(root).flatMap(({ node, condition }) => {
    const { text } = condition;
    const asks = RUNNER_SIGNS.some((sign) => sign.test(text)) || (CALLER.test(text) && /["'/]/.test(text));
    if (!asks) return [];
    const isExpression = !IFS.includes(node.type) || node.type === 'if_expression';
    return isExpression || node.descendantsOfType(RETURNS).some((exit) => exit.namedChildCount > 0) ? condition : [];
  });
}

function testFilesRead(source: Source): Node[] {
  const imported = [...importsOf(source).values()].filter(({ module }) =>
    /^(\.\.?\/)+(tests?|__tests__)\/|^\.*tests(\.|$)/.test(module),
  );
  const opened = callsIn(source.root).filter(
    ({ name, node }) =>
      /^(open|readFile(Sync)?|ReadFile|read_to_string|read_text)$/.test(name) &&
      /["'`/](tests?|__tests__|testdata)(\/|["'] ?[,/])/.test(node.text),
  );
  return [...new Set([...imported, ...opened].map(({ node }) => node))];
}
