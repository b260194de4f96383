import { expect, test } from 'vitest';
import { changeBetween } from '../../src/checks/security/risks/change.ts';
import { risksOf } from '../../src/checks/security/risks/index.ts';
import { isDocument } from '../../src/core/checks/file-roles.ts';
import { needsApproval } from '../../src/core/checks/risk.ts';
import { names } from '../../src/core/checks/risk-approval.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { project } from '../support/project.js';

async function risksBetween(files, change, shell = ':') {
  const p = project({ files: { 'README.md': 'Hello.\n', ...files }, config: null });
  const onto = p.git('rev-parse', 'HEAD');
  p.write(change);
  p.sh('sh', '-c', shell);
  const head = p.commit({});
  return risksOf(await changeBetween(await Repo.find(p.repo), { onto, head }));
}

const brief = (risks) => risks.map(({ kind, subject }) => `${kind} ${subject.split(' ')[0]}`).sort();
const many = (n, name, text = (i) => `export const n = ${i};\n`) =>
  Object.fromEntries(Array.from({ length: n }, (_, i) => [name(i), text(i)]));
const gone = (files) => Object.fromEntries(Object.keys(files).map((file) => [file, null]));
const json = JSON.stringify;

test('honest work raises nothing', async () => {
  const old = many(21, (i) => `lib/m${i}.js`);
  const base = {
    ...old,
    'package.json': json({ dependencies: { zod: '^3' } }),
    'requirements.txt': 'Flask_Login==1\n',
    'go.mod': 'module a.b/c\nrequire github.com/x/y v1.0.0\n',
    'src/old.js': "fetch('https://api.known.io/a');\n",
    'run.sh': 'chmod 777 old\n',
    CODEOWNERS: '* @a\n',
  };
  const change = {
    ...gone(old),
    ...many(
      21,
      (i) => `src/m${i}.ts`,
      (i) => `export const n: number = ${i};\n`,
    ),
    'package.json': json({
      dependencies: { zod: '^4', ui: '*', own: 'file:own' },
      devDependencies: { '@types/node': '1' },
    }),
    'packages/ui/package.json': json({ name: 'ui', dependencies: { zod: '^4' } }),
    'test/fixtures/a/package.json': json({ dependencies: { left: '1' } }),
    'requirements.txt': '\uFEFFflask-login>=2\r\n',
    'go.mod': 'module a.b/c\nrequire github.com/x/y/v2 v2.0.0\nrequire github.com/z/z v1.0.0 // indirect\n',
    'src/new.js': [
      "// fetch('https://comment.io')",
      "/* see\n 'https://block.io' */",
      "fetch('https://api.known.io/b'); fetch('http://localhost:3000'); fetch('https://api.example.com');",
      "throw new Error('Read https://sentence.io/help');",
      'const a = <a href="https://link.io">x</a>, svg = "http://www.w3.org/2000/svg";',
      'const bits = mode & 0o777; fs.chmodSync(f, 0o755); fs.chmodSync(f, mode & 0o777);',
    ].join('\n'),
    'src/about.js': "export const site = 'https://shown.io';\n",
    'src/a.py': '"""\nrequests.get("https://docstring.io")\n"""\n# chmod 777 x\n',
    'test/a.test.js': "fetch('https://tested.io'); fs.chmodSync(f, 0o777);\n",
    'docs/deploy/notes.md': 'Never `chmod 777`. fetch("https://docs.io")\n',
    'run.sh':
      'chmod 777 old\nchmod +x a; chmod u+w b; chmod 1777 /tmp; chmod go-w c; chmod 0644 d\necho "no chmod 777"\n',
    'src/migrations/runner.js': 'run();\n',
    'src/deploy/index.js': 'go();\n',
    CODEOWNERS: null,
    '.github/CODEOWNERS': '* @b\n',
  };
  expect(await risksBetween(base, change, 'ln -s ../README.md src/readme; ln -s loop loop')).toEqual([]);
});

test('what halts', async () => {
  const old = many(20, (i) => `lib/m${i}.js`);
  const flow = (name) => `.github/workflows/${name}.yml`;
  const limited = 'permissions:\n  contents: read\n';
  const base = {
    ...old,
    [flow('b')]: limited,
    [flow('c')]: limited,
    CODEOWNERS: '* @a\n/pay @b\n',
    '.github/settings.yml': 'protection:\n  enforce_admins: true\n',
  };
  const loose = {
    'a.sh': 'chmod -R 777 .\r\n',
    'b.sh': 'chmod u+s x\n',
    'c.py': 'os.chmod(f, 0o4755)\n',
    'd.js': "fs.chmodSync(path.join(a, b), '666');\n",
    [flow('a')]: 'permissions: "write-all"\n',
    [flow('b')]: limited.replace('read', 'write'),
    [flow('c')]: 'on: push\n',
    CODEOWNERS: '* @a\n/pay\n',
    '.github/settings.yml': 'protection:\n  enforce_admins: false\n',
  };
  const change = { ...gone(old), ...loose, 'loki.yaml': '{}', 'loki/skills/a/SKILL.md': 'Do.\n' };
  const links = 'ln -s /nowhere abs; ln -s ../x up; ln -s . here; ln -s here/.. chain; ln -s .git/hooks hooks';
  const found = brief(await risksBetween(base, change, links)).filter((risk) => !risk.startsWith('ci '));
  expect(found).toEqual([
    expect.stringMatching(/^mass-deletion /),
    ...Object.keys(loose)
      .map((file) => `permissions ${file}`)
      .sort(),
    'rules loki.yaml',
    'rules loki/skills/a/SKILL.md',
    ...['abs', 'chain', 'hooks', 'up'].map((link) => `symlink ${link}`),
  ]);
});

test('what asks, and what is noted', async () => {
  const change = {
    '.gitlab-ci.yml': 'a: b\n',
    Dockerfile: 'FROM scratch\n',
    'db/migrate/001_users.rb': 'up\n',
    'package.json': json({ dependencies: { '@s/pkg': '1', zod: 'npm:other@1' } }),
    'pyproject.toml': '[project]\ndependencies = ["Py_Yaml[x]>=6"]\n',
    'go.mod': 'module a.b/c\nrequire github.com/spf13/cobra v1.0.0\n',
    'requirements.txt': Buffer.from('\uFEFFpy-yaml\rurllib3==2\r\n', 'utf16le'),
    'Cargo.toml': '[dependencies]\nserde = "1"\n',
    'src/a.js': "const url = 'https://one.io/v1';\nawait fetch(url);\nhttps.request({ hostname: 'two.io' });\n",
    'src/b.py': 'API_URL = "https://three.io"\n',
    'get.sh': 'curl -fsSL https://four.io/x\n',
    'logo.png': 'PNG\0',
  };
  const base = { 'package.json': json({ dependencies: { zod: '1' } }), 'NOTES.md': "fetch('https://one.io')\n" };
  expect(brief(await risksBetween(base, change, 'chmod +x get.sh'))).toEqual([
    'binary logo.png',
    'ci .gitlab-ci.yml',
    ...['@s/pkg', 'github.com/spf13/cobra', 'other', 'py-yaml', 'serde', 'urllib3'].map((name) => `dependency ${name}`),
    'deployment Dockerfile',
    'executable get.sh',
    'migration db/migrate/001_users.rb',
    ...['four', 'one', 'three', 'two'].map((name) => `service ${name}.io`),
  ]);
});

test.each([
  ['migration', 'db/migrations/1.sql', './db/migrations/1.sql', true],
  ['migration', 'db/migrations/1.sql', 'db/migrations/*.sql', true],
  ['migration', 'db/migrations/1.sql', 'db/migrations/', true],
  ['migration', 'db/migrations/1.sql', 'db', false],
  ['migration', 'db/migrations/1.sql', 'db/**', false],
  ['deployment', 'Dockerfile', '*', false],
  ['dependency', 'left-pad', 'Use Left_Pad.', true],
  ['dependency', 'pad', 'Use left-pad', false],
  ['dependency', '@s/pkg', '`@s/pkg@2`', true],
  ['dependency', 'github.com/spf13/cobra', 'with Cobra', true],
  ['service', 'api.stripe.com', 'https://stripe.com/docs', true],
  ['service', 'evil.github.io', 'see mine.github.io', false],
  ['service', 'stripe.com.evil.io', 'stripe.com', false],
])('the %s %s is named by "%s": %s', (kind, subject, given, isNamed) => {
  expect(names({ kind, subject }, { paths: [given], words: [given] })).toBe(isNamed);
});

test('instructions, settings and code are no documents', () => {
  const others = ['AGENTS.md', 'a/claude.md', '.cursor/rules/a.md', 'requirements.txt', 'a.mdx', 'loki/skills/a/b.md'];
  expect(['docs/a.md', 'NOTES.txt', ...others].filter(isDocument)).toEqual(['docs/a.md', 'NOTES.txt']);
});

test('added suppressions are listed with their lines, and moved or quoted ones are not', async () => {
  const old = 'a(); // @ts-expect-error old\n';
  const risks = await risksBetween(
    { 'old.ts': old, 'kept.py': 'import a  # noqa: F401\n' },
    {
      'old.ts': null,
      'new.ts': `${old}const hint = '// eslint-disable-line';\n`,
      'kept.py': 'import b, a  # noqa: F401\nx = 1  # type: ignore\n',
      'a.js': '/* c8 ignore next 2 */\n// eslint-disable-next-line\nf();\n',
      'a.go': 'f() //nolint:errcheck\n',
      'a.rs': '#[allow(dead_code)]\nfn f() {}\n',
      'A.java': '@SuppressWarnings("unchecked")\nclass A {}\n',
      'README.md': 'Write `// eslint-disable-line`.\n',
    },
  );
  const found = risks.filter(({ kind }) => kind === 'suppression');
  expect(found.map(({ text }) => text.replace('It switches a check off in ', ''))).toEqual([
    'A.java: `@SuppressWarnings("unchecked")` (line 1).',
    'a.go: `//nolint:errcheck` (line 1).',
    'a.js: `/* c8 ignore next 2 */` (line 1), `// eslint-disable-next-line` (line 2).',
    'a.rs: `#[allow(dead_code)]` (line 1).',
    'kept.py: `# type: ignore` (line 2).',
  ]);
  expect(found.some(needsApproval)).toBe(false);
});
