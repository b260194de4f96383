// Real Maven in the sandbox. Set-up downloads plugins and JUnit from Maven Central.
import { expect, test } from 'vitest';
import { shellQuote } from '../../src/core/text.ts';
import { mutation } from '../../src/toolchains/java/syntax/mutation.ts';
import { addSwitches } from '../support/mutants.js';
import { need, site } from '../support/site.js';

const PRODUCT = 'src/main/java/Cart.java';

// The newer Surefire runs JUnit 4 on the JUnit Platform, whose libraries it adds to the class path by itself.
test.each(['3.2.5', '3.6.1'])(
  'with Surefire %s, JUnit 4 tries mutants without starting Maven again',
  async (version) => {
    need('mvn --version && javac -version');
    const s = await site({
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>cart</artifactId><version>1</version>
      <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
      <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>
      <build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>${version}</version></plugin></plugins></build></project>`,
      [PRODUCT]: 'public class Cart {\n  static int size() { return 2; }\n}\n',
      'src/test/java/CartTest.java':
        'public class CartTest { @org.junit.Test public void counts() { org.junit.Assert.assertEquals(2, Cart.size()); } }\n',
    });
    const setup = await s.site.run(s.commands.setup, { downloads: true });
    expect(setup.exitCode, setup.output).toBe(0);

    const { board } = await addSwitches(s.site.folder, PRODUCT);
    const variables = { LOKI_TRIALS: board.folder };
    const ran = await s.site.test(s.commands.test, null, { env: variables, writable: [board.folder] });
    board.listTests(ran.tests);
    const script = [process.execPath, mutation.trialScript].map(shellQuote).join(' ');
    const trials = await s.site.run(script, { variables, writable: [board.folder] });
    expect([...board.read().killed], ran.output + trials.output).toEqual([1]);
  },
);
