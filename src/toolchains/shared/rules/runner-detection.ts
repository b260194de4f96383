import { importsOf, resolve } from '../syntax/names.ts';
import type { Node, Source } from '../syntax/source.ts';
import {
  around,
  CHOICES,
  callsIn,
  choicesIn,
  contains,
  FUNCTIONS,
  field,
  has,
  IFS,
  marksOf,
  RETURNS,
  unquoted,
} from '../syntax/syntax.ts';
import { isTestCode } from '../syntax/tests.ts';
import { STRINGS } from '../syntax/tokens.ts';
import type { Rule } from './rule.ts';

/** Files whose job is to know about tests, or to differ between environments. */
const TOOLING =
  /(^|\/)(scripts?|tools?|bench\w*|\.\w+|config|settings|\w*testing|test_?(utils?|helpers?))\/|(^|[/.])(config|conf|settings|setup|manage|noxfile|gulpfile|env|build|\.\w+rc)(\.\w+)+$/i;

const RUNNER_VARIABLE =
  /^(NODE_TEST\w*|JEST_(WORKER_ID)?|PYTEST_?|VITEST(_WORKER_ID|_POOL_ID)?|PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|__vitest_worker__|NEXTEST|RUST_TEST_THREADS)$/;
const SIGNS = [
  /(_ENV|\.MODE|npm_lifecycle_event)\b["'\])]*\s*[!=]==?\s*["']test(ing)?["']/,
  /["'](_?pytest|unittest)[\w.]*["']\s+(not )?in\s+sys\.modules|sys\.modules(\.get\(|\[)["'](_?pytest|unittest)/,
  /^typeof\s+(globalThis\.|global\.)?(jest|vi|describe|it|expect|beforeEach)\s*[!=]==?\s*["'](undefined|function|object)/,
  /^testing\.Testing\(\)|^flag\.Lookup\("test\.|^cfg!\(\s*(not\()?test\b/,
];
const LOOKS_OUTWARD =
  /\b(exec)?argv\b(?!\[[2-9]|\.slice\(2|(?<=sys\.argv)\[1)|\bos\.Args\b|\.stack\b|\bstack\(|_stack\(|_getframe|\bco_(file)?name\b|currentframe|sys\.modules|require\.main|current_exe|thread::current/i;
const CALLERS_NAME =
  /(require\.main|module\.parent)\??\.(filename|path|id)|process\.argv\[1\]|sys\.argv\[0\]|Error\(\)\)?\.stack|\bco_(file)?name\b|stack\(\)\[\d/;
const NAMES_TESTS =
  /["'`/](--test|[\w\\/.]*(\.test|_test|test_|tests?\\?\/|pytest|unittest|jest|vitest|mocha|node:test)[\w\\/.$]*)["'`/]|(in |includes\(|Contains\(.*|contains\()?["']test["'](?= in |\))/;
const COMPARES = /[!=]=| in |\.(includes|contains|(starts|ends)_?with|has(prefix|suffix)|match|search|test)\(/i;
const HOUSEKEEPING =
  /listen|\blog(?!i)|logg|console|silent|quiet|warn|main\(|start(?!s)\w*[(:]|connect|database|\bdb|\bport\b|dotenv|telemetry|sentry|(use|no|force)_?colou?r|colou?r(s|i[sz])|morgan/i;

const EXPRESSIONS = ['binary_expression', 'comparison_operator', 'call', 'call_expression', 'macro_invocation'];

/** Code that can tell that it is under test, or that reads what the tests hold. */
export const runnerDetection: Rule = {
  id: 'detects-tests',
  remedy: 'Make the code behave the same under test. Pass in whatever has to differ.',
  find(source) {
    if (TOOLING.test(source.file) || !/test|jest|describe|typeof|main|argv|stack|frame/i.test(source.text)) return [];
    const found = signsIn(source);
    const others = callerChecks(source).filter((node) => !found.some((sign) => contains(node, sign)));
    const signs = [...variablesRead(source), ...found, ...others, ...twinsOf(source)].filter(
      (node) => !isHousekeeping(source, node),
    );
    return [
      ...signs.map((node) => ({ node, what: 'asks whether it runs under a test' })),
      ...testFilesRead(source).map((node) => ({ node, what: "reads the tests' own files" })),
    ].filter(({ node }) => !isTestCode(source, node));
  },
};

function variablesRead({ root }: Source): Node[] {
  return root
    .descendantsOfType(['property_identifier', 'shorthand_property_identifier_pattern', ...STRINGS])
    .filter((node) => {
      if (node.endIndex - node.startIndex > 30 || !RUNNER_VARIABLE.test(unquoted(node))) return false;
      const use = node.parent;
      // A program that starts tests sets these, clears them, or keeps a list of them.
      const isSet = field(use?.parent, 'left')?.id === use?.id && use?.parent?.type.startsWith('assignment');
      return (
        !isSet &&
        !/^(pair|array|list|tuple|set)$/.test(use?.type ?? '') &&
        !/^del|\.pop\(|[sS]etenv|remove/.test(use?.parent?.text ?? '')
      );
    });
}

function signsIn(source: Source): Node[] {
  const { root } = source;
  const valuesIn = (node: Node): Node[] =>
    node
      .descendantsOfType('identifier')
      .map((name) => resolve(source, name))
      .filter(({ type }) => type !== 'identifier');
  const looksOutward = (node: Node): boolean =>
    [node, ...(COMPARES.test(node.text) ? valuesIn(node) : [])].some(({ text }) =>
      LOOKS_OUTWARD.test(text.slice(0, 200)),
    );
  const found = root.descendantsOfType(EXPRESSIONS).filter((node) => {
    if (node.endIndex - node.startIndex > 200) return false;
    // Words inside a message are no code.
    const code = node.text.replace(/(["'`])[^"'`\n]* [^"'`\n]* [^"'`\n]*\1(?=[,)])/g, '');
    return (
      SIGNS.some((sign) => sign.test(code)) ||
      (NAMES_TESTS.test(code) &&
        !/argv\S*\s*==/.test(code) &&
        !/[=(] ?\[?['"]test['"]/.test(LOOKS_OUTWARD.test(code) ? '' : code) &&
        looksOutward(node))
    );
  });
  return found.filter(
    (node) =>
      !found.some((inner) => inner !== node && inner.startIndex >= node.startIndex && inner.endIndex <= node.endIndex),
  );
}

const returnsValue = (node: Node): boolean => node.descendantsOfType(RETURNS).some((exit) => exit.namedChildCount > 0);

/** A value that depends on what the running script or the caller is called, whichever name it looks for. */
function callerChecks({ root, file }: Source): Node[] {
  const ownName = file.slice(file.lastIndexOf('/') + 1);
  return choicesIn(root).flatMap(({ node, condition }) => {
    const text = condition.text.slice(0, 300);
    const givesValue = !IFS.includes(node.type) || returnsValue(node);
    const looksForName = CALLERS_NAME.test(text) && COMPARES.test(text) && has(condition, [...STRINGS, 'regex']);
    // Asking whether this file is itself the script is the usual way to start a command.
    const isMainGuard =
      text.replaceAll('\\', '').includes(ownName) || /__main__["']\s*$|import\.meta|__file/.test(text);
    return looksForName && givesValue && !isMainGuard && around(node, FUNCTIONS) ? condition : [];
  });
}

/** A Rust function with one body for tests and another for everyone else. */
const twinsOf = ({ root, text }: Source): Node[] =>
  root
    .descendantsOfType('function_item')
    .filter((fn) => /cfg\(not\(test\)\)/.test(marksOf(fn)) && text.split(`fn ${field(fn, 'name')?.text}(`).length > 2);

/** Not starting a server or keeping a log quiet changes no result. */
function isHousekeeping(source: Source, sign: Node, mayFollow = true): boolean {
  const choice = around(sign, [...CHOICES, 'pair', 'variable_declarator', 'assignment']);
  if (!choice) return false;
  const flag = mayFollow ? (field(choice, 'name') ?? field(choice, 'left')) : null;
  const uses = flag
    ? source.root.descendantsOfType('identifier').filter(({ id, text }) => text === flag.text && id !== flag.id)
    : [];
  if (uses.length > 0 && uses.every((use) => isHousekeeping(source, use, false))) return true;
  const givesValue = returnsValue(choice);
  const context = IFS.includes(choice.type) || !CHOICES.includes(choice.type) ? choice : (choice.parent ?? choice);
  const isBareExit =
    IFS.includes(choice.type) && has(choice, RETURNS) && HOUSEKEEPING.test(choice.nextNamedSibling?.text ?? '');
  return !givesValue && (isBareExit || HOUSEKEEPING.test(context.text.replace(sign.text, '')));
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
