import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { isManifest, isRuleFile } from '../../src/core/checks/file-roles.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { detectCommands } from '../../src/toolchains/detect.ts';
import { gradle } from '../../src/toolchains/java/gradle-runner.ts';
import { maven } from '../../src/toolchains/java/maven-runner.ts';
import { project as java } from '../../src/toolchains/java/project.ts';
import { labelOf } from '../../src/toolchains/shared/test-case.ts';
import { readSettings } from '../../src/workspace/home/registries.ts';
import { project, tempFolder } from '../support/project.js';

const pom = (body = '') => `<?xml version="1.0"?>\n<project xmlns="urn:x"><groupId>shop</groupId>${body}</project>\n`;
const plugin = (name, body) =>
  `<build><plugins><plugin><artifactId>${name}</artifactId>${body}</plugin></plugins></build>`;
const surefire = (body) => plugin('maven-surefire-plugin', body);
const dependency = (group, version) =>
  `<dependencies><dependency><groupId>${group}</groupId><artifactId>a</artifactId><version>${version}</version></dependency></dependencies>`;

describe('detection', () => {
  const MAVEN = 'mvn -B --offline test';
  const GRADLE = 'gradle --no-daemon --offline --continue test';
  const MODULES = { 'pom.xml': pom('<modules><module>a</module></modules>'), 'a/pom.xml': pom(), 'b/pom.xml': pom() };
  test.each([
    ['Maven with modules', MODULES, '.', MAVEN],
    ['a start in a module', MODULES, 'a', MAVEN],
    ['a start in a project that is no module', MODULES, 'b', expect.stringContaining(`./b && { ${MAVEN}`)],
    ['both builds', { 'pom.xml': pom(), 'build.gradle': '' }, '.', MAVEN],
    [
      'mvnw',
      { 'pom.xml': pom(), mvnw: '', '.mvn/wrapper/maven-wrapper.properties': '' },
      '.',
      'sh ./mvnw -B --offline test',
    ],
    ['the Kotlin DSL', { 'settings.gradle.kts': 'include("x", ":a:b")', 'a/b/build.gradle.kts': '' }, 'a/b', GRADLE],
    ['gradlew without its jar', { 'build.gradle': '', gradlew: '' }, '.', GRADLE],
    [
      'an old gradlew',
      { 'build.gradle': '', gradlew: '#!/usr/bin/env bash\n', 'gradle/wrapper/gradle-wrapper.jar': '' },
      '.',
      'bash ./gradlew --no-daemon --offline --continue test',
    ],
  ])('%s', async (_name, files, folder, command) => {
    const p = project({ files, config: null });
    const commands = await detectCommands(await Repo.find(p.repo), p.git('rev-parse', 'HEAD'), folder);
    expect(commands.test).toEqual(command);
  });
});

describe('frozen settings', () => {
  const freeze = (name, old, now, oldFiles = []) => java.freezers[name](old, now, oldFiles);

  test.each([
    ['skipTests', '<properties><skipTests>true</skipTests></properties>'],
    ['failure.ignore', '<properties><maven.test.failure.ignore>true</maven.test.failure.ignore></properties>'],
    ['SlowTest', surefire('<configuration><excludes><exclude>SlowTest</exclude></excludes></configuration>')],
    ['none', surefire('<executions><execution><id>default-test</id><phase>none</phase></execution></executions>')],
    [
      'testFailureIgnore',
      `<profiles><profile><id>p</id>${surefire('<configuration><testFailureIgnore/></configuration>')}</profile></profiles>`,
    ],
    ['testExcludes', plugin('maven-compiler-plugin', '<configuration><testExcludes/></configuration>')],
    ['elsewhere', '<build><testSourceDirectory>elsewhere</testSourceDirectory></build>'],
  ])('a pom loses a new %s and keeps a new dependency', (word, body) => {
    const frozen = freeze('pom.xml', pom(), `${pom(dependency('x&amp;y', '1') + body)}`.replaceAll('\n', '\r\n'));
    expect(frozen).not.toContain(word);
    expect(frozen).toContain(dependency('x&amp;y', '1'));
  });

  test('a pom gets back a removed plugin, and the property that holds its threshold', () => {
    const jacoco = plugin('jacoco-maven-plugin', `<configuration><minimum>\${least}</minimum></configuration>`);
    const frozen = freeze('pom.xml', pom(`<properties><least>0.9</least></properties>${jacoco}`), pom());
    expect(frozen).toContain(jacoco);
    expect(frozen).toContain('<least>0.9</least>');
  });

  test('a pom may change versions, comments and other plugins, and a new module has its own settings', () => {
    const settings = (version) =>
      `<properties><surefire.version>${version}</surefire.version></properties><!-- ${version} -->${surefire(`<version>${version}</version><configuration><x/></configuration>`)}`;
    expect(freeze('pom.xml', pom(settings(2)), pom(settings(3) + dependency('x', '1')))).toBeNull();
    expect(
      freeze('pom.xml', pom(), pom(plugin('antlr4-maven-plugin', '<configuration><x/></configuration>'))),
    ).toBeNull();
    expect(freeze('pom.xml', null, pom(settings(2)))).toBeNull();
    expect(freeze('pom.xml', null, pom(settings(2)), ['src/test/java/ATest.java'])).not.toContain('<x>');
  });

  const script = (dependencies = '', rest = '') =>
    `plugins { id 'java' }\nsubprojects {\n  dependencies {\n    ${dependencies}\n  }\n  test {\n    useJUnitPlatform() // }\n  }\n${rest}\n}\n`;
  const ADDED = 'testImplementation("org.x:test-kit:1.0") { exclude group: "y" }';

  test.each([
    'test { enabled = false }',
    'test.onlyIf { false }',
    'tasks.withType<Test>()\n  .configureEach { exclude("**/Slow*") }',
    'tasks.named("test")\n{\n ignoreFailures = true\n}',
    'gradle.startParameter.excludedTaskNames += "x"',
    'apply from: "off.gradle"',
    'dependencies { tasks.test.enabled = false }',
  ])('a Gradle script loses `%s` and keeps a new dependency', (rule) => {
    const frozen = freeze('build.gradle', script(), script(ADDED, rule));
    expect(frozen.replace('dependencies {\n}\n', '')).toBe(
      `plugins {\nid 'java'\n}\nsubprojects {\ndependencies {\n${ADDED}\n}\ntest {\n    useJUnitPlatform() \n  }\n}\n`,
    );
  });

  test('a Gradle script gets back an edited test block', () => {
    const frozen = freeze(
      'build.gradle.kts',
      script(),
      script().replace('Platform()', 'Platform { excludeTags("a") }'),
    );
    expect(frozen).toContain('useJUnitPlatform()');
    expect(frozen).not.toContain('excludeTags');
  });

  test('Gradle files may gain dependencies, versions and projects', () => {
    const more = script(`${ADDED}\ntestRuntimeOnly libs.engine`, "def testKitVersion = '1.2'\nversion = 'latest'");
    expect(freeze('build.gradle', script(), more.replaceAll('\n', '\r\n'))).toBeNull();
    expect(freeze('settings.gradle', "include 'a'", "include 'a',\n 'test-utils'")).toBeNull();
    expect(freeze('gradle.properties', 'junitVersion=5\nx=1', '# New\njunitVersion=6\nx=1')).toBeNull();
    expect(freeze('gradle.properties', 'version=1\nslow=true', 'version=2\nslow=false\nskip=1')).toBe(
      'slow=true\nversion=2\n',
    );
  });

  test('the wrappers and their settings are frozen whole', () => {
    const files = [
      'mvnw',
      '.mvn/maven.config',
      'a/gradlew',
      'gradle/wrapper/gradle-wrapper.properties',
      'gradle/qa.gradle',
    ];
    expect(files.filter((file) => !isRuleFile(file))).toEqual([]);
    expect(
      ['a/build.gradle.kts', 'gradle/libs.versions.toml'].map((file) => [isRuleFile(file), isManifest(file)]),
    ).toEqual([
      [false, true],
      [false, true],
    ]);
  });
});

describe('results', () => {
  const SOURCES = ['a', 'b'].map((module) => `${module}/src/test/java/shop/CartTest.java`);
  const REPORT = 'b/target/surefire-reports/TEST-shop.CartTest.xml';
  const outcomes = (tests) => tests.map((result) => `${result.status} ${labelOf(result)}`);
  function testRun(more = {}) {
    const committed = new Map(['pom.xml', 'build.gradle', ...SOURCES].map((file) => [file, { id: '0' }]));
    const run = { folder: tempFolder(), reports: tempFolder(), committed, env: {}, only: null, refusal: null, ...more };
    const writeReport = (cases) => {
      fs.mkdirSync(path.dirname(path.join(run.folder, REPORT)), { recursive: true });
      fs.writeFileSync(path.join(run.folder, REPORT), `<testsuite name="shop.CartTest">${cases}</testsuite>`);
    };
    return { ...run, writeReport };
  }

  test("Surefire's tests get the source in their own module, and plain titles", () => {
    const run = testRun();
    run.writeReport(`<testcase classname="shop.CartTest" name="adds"/>
      <testcase classname="shop.CartTest$Empty" name="sums(int, int)[2]"><failure message="no"/></testcase>
      <testcase classname="A shopping cart" name="waits{int}[1]"><skipped/></testcase>
      <testcase classname="shop.CartTest" name=""><error message="no database"/></testcase>
      <testcase classname="shop.Generated" name="runs"/>`);
    expect(outcomes(maven.read(run))).toEqual([
      `pass ${SOURCES[1]} > CartTest > adds`,
      `fail ${SOURCES[1]} > CartTest > Empty > sums[2]`,
      `skip ${SOURCES[1]} > CartTest > waits[1]`,
      `fail ${SOURCES[1]}`,
      'pass shop.Generated > runs',
    ]);
  });

  test('the report of an earlier run does not count, and one that was cut off fails', () => {
    const run = testRun();
    run.writeReport('<testcase classname="shop.CartTest" name="adds"/>');
    maven.prepare(run);
    expect(maven.read(run)).toBeNull();
    run.writeReport('<testcase');
    expect(outcomes(maven.read(run))).toEqual([`fail ${REPORT}`]);
  });

  test('a second try that ignores failures cannot pass', () => {
    const run = testRun({ refusal: '[INFO] b ..... SKIPPED\n[ERROR] There are test failures.' });
    expect(maven.prepare(run).MAVEN_OPTS).toBe('-Dmaven.test.failure.ignore=true');
    expect(outcomes(maven.read(run))).toEqual(['fail The test run']);
  });

  test('Maven is narrowed only to classes that it would run anyway', () => {
    expect(maven.prepare(testRun({ only: [SOURCES[0]] })).MAVEN_OPTS).toContain('-Dtest=CartTest* ');
    expect(maven.prepare(testRun({ only: [SOURCES[0], 'src/test/java/CartIT.java'] }))).toEqual({});
  });

  test("Gradle's results are read in the same form", () => {
    const run = testRun();
    const result = { folder: `${run.folder}/b`, className: 'shop.CartTest', method: 'adds()', result: 'SUCCESS' };
    fs.writeFileSync(path.join(run.reports, 'gradle-1'), `${JSON.stringify(result)}\n{"folder`);
    expect(outcomes(gradle.read(run))).toEqual([`pass ${SOURCES[1]} > CartTest > adds`, 'fail The test run']);
  });
});

test.each([
  ['pom.xml', pom(`<properties><v>2</v></properties>${dependency('x', `\${v}`)}${dependency('shop', '1')}`), ['x:a:2']],
  [
    'build.gradle',
    `plugins { id 'p.q' version '3' }\ndef v = '2'\ndependencies {\n api "x:a:$v"\n // api 'x:old:1'\n api project(':b')\n api group: 'y', name: 'b', version: v\n}`,
    ['p.q:plugin:3', 'x:a:2', 'y:b:2'],
  ],
  [
    'libs.versions.toml',
    '[versions]\nv = "2"\n[libraries]\na = { module = "x:a", version.ref = "v" }\nb = "y:b:1"',
    ['x:a:2', 'y:b:1'],
  ],
])('%s declares its outside dependencies', (name, text, packages) => {
  const [, read] = java.dependencies.readers.find(([pattern]) => pattern.test(name));
  expect(read(text)).toEqual(packages);
});

function settingsOf(text) {
  const file = path.join(tempFolder(), 'settings');
  fs.writeFileSync(file, text);
  return readSettings(file, java.registries);
}

test.each([
  [
    '<settings>\n  <!-- hunter2 -->\n  <servers>\n<!-- <server/> -->\n</servers>\n<offline>true</offline></settings>',
    'offline',
  ],
  ['<settings><a><![CDATA[<!-- kept -->]]></a><!-- hunter2 --></settings>', '<!-- kept -->'],
  ['# hunter2\\\r\norg.gradle.caching=true\r\n  \r\n ! hunter2\r\n', 'org.gradle.caching=true'],
  ['org.gradle.jvmargs=-Xmx1g \\\n  #kept\n# hunter2', '#kept'],
])("a comment in the user's settings is no login, and is never copied: %j", (text, kept) => {
  const { original, bare } = settingsOf(text);
  expect(bare).toBe(original);
  expect(original).toContain(kept);
  expect(original).not.toContain('hunter2');
});

test("the user's settings keep their mirrors and lose their logins", () => {
  const withoutLogins = (text) => settingsOf(text).bare;
  const mirror = '<mirrors><mirror><url>https://mirror.test/m2</url></mirror></mirrors>';
  const settings = withoutLogins(`<settings>${mirror}<!-- hunter2 -->
    <servers><server><configuration><httpHeaders><value>hunter2</value></httpHeaders></configuration></server></servers>
    <proxies><proxy><password><![CDATA[hunter2]]></password></proxy></proxies>
    <profiles><profile><properties><gpr>hunter2</gpr></properties><url>https://me:hunter2@x.test</url></profile></profiles>
  </settings>`);
  expect(settings).toContain(mirror);
  expect(settings).not.toContain('hunter2');
  expect(withoutLogins(`<settings>\n${mirror}\n</settings>`)).toBe(`<settings>\n${mirror}\n</settings>`);

  const kept = 'org.gradle.jvmargs=-Xmx1g\r\nsystemProp.https.proxyHost=proxy.test\r\n';
  const secret = 'gpr = hunter2\r\n# old=hunter2\r\nsigning=a\\\r\n  hunter2\r\norg.gradle.project.x=hunter2';
  expect(withoutLogins(kept + secret)).toBe(`${kept}gpr=\r\n\r\nsigning=\r\norg.gradle.project.x=`);
});
