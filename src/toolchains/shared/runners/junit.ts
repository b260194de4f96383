import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { explain } from '../../../core/errors.ts';
import type { TestCase } from '../test-case.ts';

interface Element {
  '@name'?: string;
  '@classname'?: string;
  '@file'?: string;
  '@message'?: string;
  '@status'?: string;
  '#text'?: string;
  testsuites?: Element[];
  testsuite?: Element[];
  testcase?: Element[];
  failure?: Element[];
  error?: Element[];
  skipped?: Element[];
}

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  parseTagValue: false,
  alwaysCreateTextNode: true,
  htmlEntities: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

/** The tests of a JUnit report, with files as the report gives them, or what is wrong with it. */
export function parseJunit(xml: string): TestCase[] | { fault: string } {
  // The parser accepts a report that was cut off, and so would lose its failures.
  const validity = XMLValidator.validate(xml);
  if (validity !== true) return { fault: `it is not valid XML (line ${validity.err.line}: ${validity.err.msg})` };
  if (/^\s*(<\?.*?\?>\s*)*<!DOCTYPE[^>]*\[/s.test(xml)) return { fault: 'it declares entities of its own' };
  let document: Element;
  try {
    document = parser.parse(xml);
  } catch (error) {
    return { fault: `it cannot be read (${explain(error).message})` };
  }
  if (!document.testsuites && !document.testsuite) return { fault: 'it holds no <testsuite>' };
  return (document.testsuites ?? [document]).flatMap((root) => testsIn(root, [], null));
}

function testsIn(suite: Element, outer: string[], outerFile: string | null): TestCase[] {
  const own = (suite.testcase ?? []).map((test): TestCase => {
    const file = test['@file'] ?? outerFile;
    const suites = outer.filter((title) => title !== file);
    const owner = test['@classname'];
    // Nested suites say where a test is. In a flat report its class does, and the suite is often the runner's name.
    const titles = owner && owner !== file && suites.length <= 1 ? [owner] : suites;
    return { file, path: [...titles, test['@name'] ?? ''], ...outcomeOf(test) };
  });
  const inner = (suite.testsuite ?? []).flatMap((child) =>
    testsIn(child, child['@name'] ? [...outer, child['@name']] : outer, child['@file'] ?? outerFile),
  );
  const hasFailure = [...own, ...inner].some(({ status }) => status === 'fail');
  const whole = outcomeOf(suite);
  const failedAsWhole = whole.status === 'fail' && !hasFailure ? [{ file: outerFile, path: outer, ...whole }] : [];
  return [...own, ...inner, ...failedAsWhole];
}

function outcomeOf(test: Element): Pick<TestCase, 'status' | 'message'> {
  const [fault] = [...(test.failure ?? []), ...(test.error ?? [])];
  if (fault) return { status: 'fail', message: fault['@message'] || fault['#text'] || '' };
  const mark = test['@status'] ?? '';
  if (/^(fail|error)/i.test(mark)) return { status: 'fail', message: '' };
  return { status: test.skipped || /^(skip|notrun|disabled)/i.test(mark) ? 'skip' : 'pass', message: '' };
}
