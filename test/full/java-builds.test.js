// Real Maven and Gradle in the sandbox. Set-up downloads plugins and JUnit from Maven Central.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { shellQuote } from '../../src/core/text.ts';
import { mutation } from '../../src/toolchains/java/syntax/mutation.ts';
import { addSwitches } from '../support/mutants.js';
import { ROOT, tempFolder } from '../support/project.js';
import { need, site, statuses } from '../support/site.js';

const MINUTES = 60_000;
/** These JVMs are short-lived, so optimizing their code would cost more than it saves. */
const QUICK_JVM = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';

const PRODUCT = 'cart/src/main/java/shop/Cart.java';
const CART = 'cart/src/test/java/shop/CartTest.java';
const TILL = 'till/src/test/java/shop/TillTest.java';
const testClass = (body) => `package shop;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
${body}
`;
const SOURCES = {
  [PRODUCT]: `package shop;
public class Cart {
  private static int known;
  public static int size() { return 1; }
  public static int weight() { return 5; }
  public static int rate() { if (known == 0) known = 8; return known; }
  public static void drain(int left) { while (left > 0) left--; }
  public static Coin glanced() { return new Coin(3); }
  public static Coin counted() { return new Coin(4); }
  public static Coin zero() { return new Coin(0); }
  public static Object bag() { return new Bag(); }
  public static java.time.Duration delay() { return java.time.Duration.ofDays(2); }
  public static int unused() { return 9; }
}
`,
  'cart/src/main/java/shop/Coin.java':
    'package shop; class Coin { final int worth; Coin(int worth) { this.worth = worth; } }',
  'cart/src/main/java/shop/Bag.java': 'package shop; class Bag { int room = 6; }',
  [CART]: testClass(`@DisplayName("A cart") class CartTest {
  @Test @DisplayName("has two things") void holdsTwo() { assertEquals(2, Cart.size(), "too few"); }
  @Test @Disabled void later() {}
  @Nested class Empty { @ParameterizedTest @ValueSource(ints = 7) void takes(int count) {} }
}`),
  [TILL]: testClass(`class TillTest {
  @Test void counts() {
    assertEquals(1, Cart.size());
    assertTrue(Cart.weight() > 0);
    assertEquals(8, Cart.rate());
    Cart.drain(2);
    assertNotNull(Cart.glanced());
    assertEquals(4, Cart.counted().worth);
    assertEquals(0, Cart.zero().worth);
    assertTrue(Cart.bag() instanceof Bag);
    assertNotNull(Cart.delay());
  }
  @Test void seesNoLogin() throws Exception {
    java.nio.file.Path home = java.nio.file.Paths.get(System.getProperty("user.home"));
    for (String name : new String[] {".m2/settings.xml", ".gradle/gradle.properties"})
      assertFalse(new String(java.nio.file.Files.readAllBytes(home.resolve(name))).contains("hunter2"));
  }
}`),
};
const OF_TILL = { [`${TILL} > TillTest > counts`]: 'pass', [`${TILL} > TillTest > seesNoLogin`]: 'pass' };

function saveLogins({ home }) {
  const logins = {
    '.m2/settings.xml':
      '<settings><servers><server><id>x</id><password>hunter2</password></server></servers></settings>',
    '.gradle/gradle.properties': 'shopLogin=hunter2\n',
  };
  for (const [name, text] of Object.entries(logins)) {
    fs.mkdirSync(path.dirname(path.join(home, name)));
    fs.writeFileSync(path.join(home, name), text);
  }
}

async function expectOfflineResults(files, env) {
  const s = await site({ ...SOURCES, ...files }, { env, prepare: saveLogins });
  const setup = await s.site.run(s.commands.setup, { downloads: true });
  expect(setup.exitCode, setup.output).toBe(0);

  const ran = await s.test();
  expect(statuses(ran), ran.output).toEqual({
    [`${CART} > CartTest > holdsTwo`]: 'fail',
    [`${CART} > CartTest > later`]: 'skip',
    [`${CART} > CartTest > Empty > takes[1]`]: 'pass',
    ...OF_TILL,
  });
  expect(ran.tests.find(({ status }) => status === 'fail').message).toContain('too few');

  // The same checkout again: these tests run though nothing has changed, and the old failure is not reported.
  const { mutants, board } = await addSwitches(s.site.folder, PRODUCT);
  const variables = { LOKI_TRIALS: board.folder, LOKI_SKIPS_LINTERS: '1' };
  const narrow = await s.site.test(s.commands.test, [TILL], { env: variables, writable: [board.folder] });
  expect([narrow.exitCode, statuses(narrow)], narrow.output).toEqual([0, OF_TILL]);

  board.listTests(narrow.tests);
  const script = [process.execPath, mutation.trialScript].map(shellQuote).join(' ');
  const trials = await s.site.run(script, { variables, writable: [board.folder] });
  const { killed, survived, untried } = board.read();
  const codeOf = (ids) => mutants.filter(({ id }) => ids.has(id)).map(({ edits }) => edits[0].node.text);
  expect([killed, survived, untried].map(codeOf), trials.output).toEqual([
    ['1', 'known == 0', 'known = 8;', 'known', 'left--;', 'new Coin(4)', 'new Coin(0)', 'new Bag()'],
    ['5', 'left > 0', 'new Coin(3)', 'java.time.Duration.ofDays(2)'],
    codeOf(killed),
  ]);
}

test('Maven tests every module offline, past a failure, and one class with mutants when asked', {
  timeout: 6 * MINUTES,
}, async () => {
  need('mvn --version && javac -version');
  const version = '<groupId>shop</groupId><version>1</version>';
  const pom = (name, body) =>
    `<project><modelVersion>4.0.0</modelVersion><artifactId>${name}</artifactId>${body}</project>\n`;
  const parent = `<parent>${version}<artifactId>shop</artifactId></parent>`;
  await expectOfflineResults({
    '.mvn/jvm.config': QUICK_JVM,
    'pom.xml': pom(
      'shop',
      `${version}<packaging>pom</packaging><modules><module>cart</module><module>till</module></modules>
      <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
        <argLine>${QUICK_JVM}</argLine></properties>
      <dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
        <version>5.10.2</version><scope>test</scope></dependency></dependencies>
      <build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin></plugins></build>`,
    ),
    'cart/pom.xml': pom('cart', parent),
    'till/pom.xml': pom(
      'till',
      `${parent}<dependencies><dependency>${version}<artifactId>cart</artifactId></dependency></dependencies>`,
    ),
  });
});

test('Gradle tests every project offline, past a failure, and one class with mutants when asked', {
  timeout: 6 * MINUTES,
}, async () => {
  const program = path.join(ROOT, 'test/programs/gradle/bin/gradle');
  need(`javac -version && test -x '${program}'`);
  const bin = tempFolder();
  fs.symlinkSync(fs.realpathSync(program), path.join(bin, 'gradle'));
  const files = {
    'gradle.properties': `org.gradle.jvmargs=${QUICK_JVM}\norg.gradle.caching=true\norg.gradle.configuration-cache=true\n`,
    'settings.gradle': "rootProject.name = 'shop'\ninclude 'cart', 'till'\n",
    'build.gradle': `assert shopLogin == ''
subprojects {
  apply plugin: 'java'
  repositories { mavenCentral() }
  dependencies {
    testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
    testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
  }
  test { useJUnitPlatform(); jvmArgs('${QUICK_JVM}'.tokenize()) }
}
project(':cart') {
  def switches = file('src/main/java/shop/LokiSwitches.java')
  compileJava.dependsOn tasks.register('checkstyleMain') { doLast { assert !switches.exists() } }
}
project(':till') { dependencies { implementation project(':cart') } }
`,
  };
  await expectOfflineResults(files, { PATH: `${bin}${path.delimiter}${process.env.LOKI_TEST_PATH}` });
});
