// Each reader of a tool's output or of a project's files, with a sample that it can read.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { digestOutput } from '../../src/checks/digest.ts';
import { declaredIn } from '../../src/toolchains/dependencies.ts';
import { goReport } from '../../src/toolchains/go/dependencies.ts';
import { FREEZERS, PROJECTS } from '../../src/toolchains/index.ts';
import { berryReport, bunReport, npmReport } from '../../src/toolchains/javascript/audit.ts';
import { LANGUAGES } from '../../src/toolchains/languages.ts';
import { pipReport } from '../../src/toolchains/python/dependencies.ts';
import { readResults, wasRefused } from '../../src/toolchains/runners.ts';
import { cargoReport } from '../../src/toolchains/rust/dependencies.ts';
import { parseCobertura, parseLcov } from '../../src/toolchains/shared/coverage/formats.ts';
import { withReportFiles } from '../../src/toolchains/shared/runners/report-files.ts';
import { TapReader } from '../../src/toolchains/shared/runners/tap.ts';

const json = JSON.stringify;
const jsonLines = (...values) => values.map((value) => `${json(value)}\n`).join('');

/** What a real tool wrote for a small suite. */
const recorded = (name) => fs.readFileSync(new URL(`../fixtures/reports/${name}.txt`, import.meta.url), 'utf8');

function withFile(name, text, read) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'loki-report-'));
  try {
    fs.writeFileSync(path.join(folder, name), text);
    return read(folder);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

const fromProbe = (kind, sample = recorded(kind)) => ({
  sample,
  read: (text) =>
    withFile(`${kind}-1`, text, (reports) =>
      readResults({ folder: '/repo', committed: new Map(), reports, only: null }),
    ),
});

const nextest = (event, name) => ({ type: 'test', event, name: `cart::cart$${name}`, stdout: 'no' });
const gradle = (result, method) => ({ folder: '/repo', className: 'shop.CartTest', method, result, message: '' });

/** Each sample has a test that passes and one that fails. */
export const TEST_REPORTS = {
  ...Object.fromEntries(['node', 'jest', 'events', 'bun', 'go', 'cargo'].map((kind) => [kind, fromProbe(kind)])),
  nextest: fromProbe(
    'nextest',
    jsonLines(
      [{ name: 'cart', targets: [{ name: 'cart', src_path: '/repo/src/lib.rs' }] }],
      ...[nextest('started', 'adds'), nextest('ok', 'adds'), nextest('failed', 'removes')],
    ),
  ),
  gradle: fromProbe('gradle', jsonLines(gradle('SUCCESS', 'adds()'), gradle('FAILURE', 'removes(int)[1]'))),
  junit: {
    sample: recorded('junit'),
    read: (text) =>
      withFile('junit.xml', text, (folder) =>
        withReportFiles(null, { folder, committed: new Map(), globs: [], sinceMs: 0 }),
      ),
  },
  tap: {
    sample: recorded('tap'),
    read(text) {
      const reader = new TapReader(new Map());
      for (const line of text.split('\n')) reader.add(line);
      return reader.end();
    },
  },
};

export const COVERAGE_REPORTS = {
  lcov: { sample: recorded('lcov'), read: parseLcov },
  cobertura: {
    sample:
      '<?xml version="1.0"?><coverage><sources><source>/repo</source></sources><packages><package><classes>' +
      '<class filename="a.rb"><lines><line number="2" hits="1"/></lines></class></classes></package></packages></coverage>',
    read: parseCobertura,
  },
};

const advisory = { url: 'https://advisories.invalid/A-1', severity: 'high', title: 'Bad', module_name: 'a' };
const cvss = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H';
const audit = (report, ...values) => ({ sample: jsonLines(...values), read: (text) => report(text, 0) });

export const AUDITS = {
  npm: audit(npmReport, { vulnerabilities: { a: { via: [advisory] }, b: { via: ['a'] } } }),
  'yarn 3': audit(berryReport, { advisories: { 1: advisory } }),
  'yarn 4': audit(berryReport, { value: 'a', children: { URL: advisory.url, Severity: 'high', Issue: 'Bad' } }),
  bun: audit(bunReport, { a: [advisory] }),
  pip: audit(pipReport, { dependencies: [{ name: 'a', version: '1', vulns: [{ id: 'A-1' }] }] }),
  go: audit(goReport, { config: {} }, { finding: { osv: 'A-1', trace: [{ module: 'a', function: 'Parse' }] } }),
  cargo: audit(cargoReport, { vulnerabilities: { list: [{ advisory: { id: 'A-1', package: 'a', cvss } }] } }),
};

const TOML_LOCK = '[[package]]\nname = "a"\nversion = "1.0.0"\nsource = { registry = "https://r.invalid" }\n';

const PROJECT_FILES = {
  'package.json': json({ scripts: { test: 'jest' }, dependencies: { a: '^1', b: 'file:../b' }, workspaces: ['p/*'] }),
  'package-lock.json': json({ packages: { '': {}, 'node_modules/a/node_modules/@s/b': { version: '1.0.0' } } }),
  'pnpm-lock.yaml': "packages:\n  '@s/a@1.2.3':\n    resolution: {}\n  /c/2.0.0_e@1.0.0:\n  d@1.0.0(e@1.0.0): {}\n",
  'yarn.lock':
    'a:\n  resolved "https://r.invalid/@s/a/-/a-1.0.0.tgz#00"\nb:\n  resolution: "b@patch:b@npm%3A1.0.0#./b.patch"\n',
  'bun.lock': '{"packages": {\n"a": ["a@1.0.0", ""],\n"b": ["b@workspace:b"],\n}}',
  'requirements.txt':
    '# pins\nA_b[c] (>=1, <2) ; os_name == "nt" \\\n  --hash=sha256:0\n-e ../own\nd @ https://h.invalid\n',
  'pyproject.toml':
    '[project]\nname = "own"\ndependencies = ["a>=1"]\n[dependency-groups]\ndev = [{ include-group = "x" }]\n' +
    '[tool.pytest.ini_options]\naddopts = "-q"\n[tool.poetry.dependencies]\nb = [{ version = "1" }]\n',
  'setup.py': 'A = ["a>=1"] # why\nA.append("b")\nsetup(install_requires=A, extras_require={"dev": ["c"]})\n',
  'setup.cfg': '[options]\ninstall_requires =\n  a>=1\n[options.extras_require]\ndev = b; c\n',
  Pipfile: '[packages]\na = "*"\nb = { git = "https://h.invalid/b", ref = "v1" }\n',
  'pubspec.yaml': 'name: &own own\ndependencies:\n  a: ^1.0.0\n  b: { path: *own }\n',
  'uv.lock': TOML_LOCK,
  'poetry.lock': TOML_LOCK,
  'Pipfile.lock': json({ default: { a: { version: '==1' } }, develop: {} }),
  'Cargo.toml':
    '[dependencies]\na = { version = "1" }\nb = { path = "../b" }\n[lints.rust]\nx = "deny"\n[[test]]\nname = "t"\n',
  'Cargo.lock': TOML_LOCK,
  'go.mod':
    'module m.io/m\nrequire (\n\ta.io/a v1.2.0 // indirect\n)\nexclude (\n\tc.io/c v1.0.0\n)\nreplace b.io/b => ../b\n',
  'pom.xml':
    '<project><properties><skipTests>false</skipTests></properties><dependencies><dependency><groupId>g</groupId>' +
    '<artifactId>a</artifactId><version>$' +
    '{v}</version></dependency></dependencies><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>' +
    '<configuration><skip>false</skip></configuration></plugin></plugins></build></project>',
  'build.gradle':
    'plugins { id "x" version "1" }\n/* why */\ndependencies {\n  implementation "g:a:$v"\n}\ntest {\n  useJUnitPlatform()\n}\n',
  'libs.versions.toml': '[versions]\nv = "1"\n[libraries]\na = { module = "g:a", version.ref = "v" }\nb = "g:b:1"\n',
  'gradle.lockfile': 'g:a:1.0=compileClasspath\nempty=\n',
};

/** Does all that the checks do with a changed manifest or lockfile, and returns its packages. */
function readProjectFile(file, text) {
  FREEZERS.get(file)?.(PROJECT_FILES[file], text, []);
  FREEZERS.get(file)?.(text, PROJECT_FILES[file], []);
  for (const { pathDependencies } of PROJECTS) if (pathDependencies?.files.test(file)) pathDependencies.read(text);
  const { ecosystem, packages } = declaredIn(file, text);
  ecosystem.withoutIndirect?.(text);
  for (const entry of packages) ecosystem.nameOf(entry);
  return packages;
}

export const MANIFESTS_AND_LOCKFILES = Object.fromEntries(
  Object.entries(PROJECT_FILES).map(([file, sample]) => [
    file,
    { sample, read: (text) => readProjectFile(file, text) },
  ]),
);

/** What compilers and linters print. */
export const PRINTED_ERRORS = {
  sample: [
    'vet: ../cart/a.go:3:7: undefined: x',
    'error[E0308]: mismatched types\n --> src/lib.rs:6:24\nerror: could not compile `cart`',
    '[ERROR] /repo/A.java:[3,7] cannot find symbol\n  B.java:4: error: missing\n2 errors',
    'There are test failures.\n[INFO] cart ... SKIPPED',
    '\u001b[31msrc/a.js\u001b[0m\n  1:7  error  x is unused\n    at f (node:internal/x:1:1)\n      ^~~~',
  ].join('\n'),
  read(text) {
    wasRefused(text);
    return { ...digestOutput(text), places: LANGUAGES.flatMap(({ mutation }) => mutation.rejectedLines?.(text) ?? []) };
  },
};

/** A string, a number or a word. */
const VALUE = /"(?:\\.|[^"\\])*"|\[[^[\]{}]*\]|[\w.-]+/g;

const ODD_VALUES = ['null', '7', '[]', '[null]', '{}', '""', '"file:%"', '"\\u0000"', '__proto__', 'constructor'];

/** Random text, or the sample with a few values replaced and a few stretches cut, doubled or overwritten. */
export function damaged(sample) {
  const withOddValue = fc.tuple(fc.nat(), fc.constantFrom(...ODD_VALUES)).map(([seed, value]) => (text) => {
    const found = [...text.matchAll(VALUE)];
    const { 0: old = '', index = 0 } = found[seed % found.length] ?? {};
    return text.slice(0, index) + value + text.slice(index + old.length);
  });
  const withOtherStretch = fc
    .tuple(fc.nat(sample.length), fc.nat(200), fc.nat(3), fc.string({ unit: 'binary', maxLength: 3 }))
    .map(
      ([at, length, copies, extra]) =>
        (text) =>
          text.slice(0, at) +
          text.slice(at, at + length).repeat(copies) +
          (copies === 1 ? extra : '') +
          text.slice(at + length),
    );
  const cutOff = fc.nat(sample.length).map((end) => (text) => text.slice(0, end));
  const edits = fc.array(fc.oneof(withOddValue, withOddValue, withOtherStretch, cutOff), {
    minLength: 1,
    maxLength: 3,
  });
  return fc.oneof(
    { weight: 8, arbitrary: edits.map((all) => all.reduce((text, edit) => edit(text), sample)) },
    { weight: 1, arbitrary: fc.oneof(fc.string({ unit: 'binary' }), fc.json()) },
  );
}
