import { shipped } from '../../system/paths.ts';
import { inHome } from '../../system/sandbox/user-folders.ts';
import type { ProjectSupport } from '../project.ts';
import { dependencies } from './dependencies.ts';
import { detect, GRADLE_FILES, innerCommands, isDownload } from './detect.ts';
import { freezeGradleProperties, freezeGradleScript } from './freeze-gradle.ts';
import { freezePom } from './freeze-maven.ts';
import { gradle } from './gradle-runner.ts';
import { home, privateCaches } from './home.ts';
import { maven } from './maven-runner.ts';
import { registries } from './registries.ts';
import { starts } from './start.ts';

// It has no `install`. A build runs its plugins and annotation processors, so a change's new ones never get the logins.
export const project: ProjectSupport = {
  manifests: ['pom.xml', ...GRADLE_FILES],
  detect,
  starts,
  innerCommands,
  programs: ['mvn', 'gradle'],
  freezers: {
    'pom.xml': freezePom,
    'gradle.properties': freezeGradleProperties,
    ...Object.fromEntries(GRADLE_FILES.map((name) => [name, freezeGradleScript])),
  },
  downloading: { isDownload, missingDownload: /\boffline mode\b/i },
  setupCode: {
    files:
      /(^|\/)((\.mvn|buildSrc|build-logic|gradle\/wrapper)\/|(mvnw|gradlew|gradle\.properties)$)|\.gradle(\.kts)?$/,
  },
  runners: [maven, gradle],
  runnerNames: ['Maven', 'Gradle'],
  noise: /^Picked up JAVA_TOOL_OPTIONS|^\[ERROR] (To see the full stack|Re-run Maven|For more information|\[Help \d)/,
  outputFolders: ['target'],
  compilerFolder: 'target',
  environment: {
    passed: [/^(JAVA_HOME|GRADLE_USER_HOME)$/],
    readable: /^JAVA_HOME$/,
    fixed: {
      // A daemon would outlive the command, and one that the user started is outside Loki's control.
      GRADLE_OPTS: '-Dorg.gradle.daemon=false',
      LOKI_GRADLE_DOWNLOADS: shipped('kit', 'probes', 'gradle', 'downloads.gradle'),
    },
  },
  home,
  privateCaches,
  installation: () => ({
    roots: { JENV_ROOT: inHome('.jenv') },
    folders: [
      ...['.sdkman/candidates', '.jdks', 'Library/Java/JavaVirtualMachines'].map((name) => inHome(name)),
      ...(process.env.SDKMAN_CANDIDATES_DIR ? [process.env.SDKMAN_CANDIDATES_DIR] : []),
    ],
  }),
  programLayout: { markers: { release: ['bin', 'lib', 'conf', 'jmods', 'include', 'release'] } },
  registries,
  dependencies,
};
