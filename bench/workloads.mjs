import { sandpit } from './sandpit.mjs';

/** `groups` holds, for each task, the names of its features. */
function scripted(groups, filesOf) {
  const names = groups.flat();
  const filesIn = (group) => Object.assign({}, ...group.map(filesOf));
  const tasks = groups.map((group, at) => ({
    id: `T${at + 1}`,
    title: `Add ${group.join(', ')}`,
    requirements: group,
    acceptance: group.map((name) => `The test "${name} works" passes`),
    paths: Object.keys(filesIn(group)),
  }));
  const requirements = names.map((id, at) => ({ id, text: `${id} is there`, lines: [at + 3] }));
  return {
    spec: { 'spec.md': `# Features\n\n${names.map((name) => `- ${name} is there.\n`).join('')}` },
    script: {
      plan: { requirements, tasks },
      files: Object.fromEntries(groups.map((group, at) => [`T${at + 1}`, filesIn(group)])),
    },
  };
}

function times(name) {
  const n = Number(name.slice('times'.length));
  return {
    [`src/${name}.js`]: `/** Multiplies by ${n}. */\nexports.${name} = (x) => {\n  return x * ${n};\n};\n`,
    [`test/${name}.test.js`]:
      `const assert = require('node:assert');\nconst { test } = require('node:test');\nconst { ${name} } = require('../src/${name}.js');\n\n` +
      `test('${name} works', () => {\n  assert.equal(${name}(7), ${7 * n});\n  assert.equal(${name}(-3), ${-3 * n});\n});\n`,
  };
}

/** One task that adds three functions to a Node library. */
export function threeFeatures(more = {}) {
  const { spec, script } = scripted([['times3', 'times4', 'times5']], times);
  const manifest = { 'package.json': '{"name": "times", "version": "1.0.0", "scripts": {"test": "node --test"}}\n' };
  return sandpit({ ...spec, ...manifest, ...times('times2') }, { ...script, ...more });
}

const TRIVIAL_SUITE = `status=0
{
  echo '<testsuite>'
  for file in test/*; do
    name=\${file#test/}
    [ -f "src/$name" ] && outcome= || { outcome='<failure/>'; status=1; }
    echo "<testcase name=\\"$name works\\" file=\\"$file\\">$outcome</testcase>"
  done
  echo '</testsuite>'
} >junit.xml
exit $status
`;

/** Independent tasks under a test command that takes milliseconds, so that what is measured is Loki. */
export function manyTasks(count, more = {}, partsBefore = 1) {
  const pair = (name) => ({ [`src/${name}`]: `${name}\n`, [`test/${name}`]: `src/${name} exists\n` });
  const { spec, script } = scripted(
    Array.from({ length: count }, (_, at) => [`part${at + 1}`]),
    pair,
  );
  const config = { commands: { test: 'sh suite.sh' }, checks: { junit: ['junit.xml'] } };
  return sandpit(
    {
      ...spec,
      'suite.sh': TRIVIAL_SUITE,
      '.gitignore': 'junit.xml\n',
      ...Object.assign({}, ...Array.from({ length: partsBefore }, (_, at) => pair(`old${at}`))),
    },
    { ...script, ...more },
    config,
  );
}
