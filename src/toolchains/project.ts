// What a toolchain tells Loki about the projects of its language. Only `manifests`, `detect` and `programs` are required.
import type { Commands } from '../core/config/config.ts';
import type { ProgramLayout } from '../system/sandbox/programs.ts';
import type { Auditor } from './shared/audit.ts';
import type { Detector, Sources } from './shared/project-files.ts';
import type { Environment, Runner } from './shared/runners/runner.ts';
import type { SearchableSources, StartDetector } from './shared/start.ts';

export type Variables = Record<string, string>;

export interface ProjectSupport extends MachineSupport {
  /** The names of the files that make a folder a project. List them in core/checks/file-roles.ts too. */
  manifests: readonly string[];
  /** Works out a project's commands. It is given each outermost folder with a manifest, or the root if none has one. */
  detect: Detector;
  /** A project's commands never reach a project inside it, so `detect` is given the inner ones too. */
  hasSeparateInnerProjects?: boolean;
  /**
   * The user started Loki in `folder`, a project inside the project `outer`. Returns the commands to run in that folder
   * besides the outer ones: `{}` if those cover it. With null, or without this function, `detect` decides.
   */
  innerCommands?(outer: Sources, folder: string): Promise<Commands | null>;
  /** In a repository with one project, its own commands are preferred to the targets of a Makefile. */
  outranksMakefile?: boolean;
  /** The programs that detected commands need on the machine. `loki doctor` looks for them on the PATH. */
  programs: readonly string[];
  /** A further test for `loki doctor`. It throws a LokiError if the commands cannot work on this machine. */
  diagnose?(project: ProjectOnMachine): Promise<void>;

  /** Works out how the project's product is started. It is given the root, and then each folder with a manifest. */
  starts?: StartDetector;
  /** The names of the files that mark such a folder, where those are not just the manifests. */
  startMarkers?: readonly string[];
  /** Whether a project that has nothing to start may be a static site. By default its manifest rules that out. */
  mayBeSite?(sources: SearchableSources): Promise<boolean>;

  /** Finds the formatter that the project at the root uses. */
  formatter?: FormatterDetector;

  /** By the name of the manifest that each one handles. A file that is frozen as a whole is a rule file in core. */
  freezers?: Readonly<Record<string, Freezer>>;
  /** The scripts in a project's manifest that build or judge it. The files that they start are frozen too. */
  scripts?(project: Pick<Sources, 'read'>): Promise<[name: string, script: string][]>;

  /** What gets per-test results out of its test runners. JUnit XML files in the usual places are read without one. */
  runners?: readonly Runner[];
  /** The test runners that Loki can read, as a message should name them. */
  runnerNames?: readonly string[];
  /** Matches the command line of a program that runs the tasks of a monorepo's packages side by side. */
  taskRunners?: RegExp;
  /** Matches the output of a test command whose runner is not installed, where the exit code does not say so. */
  missingRunner?: RegExp;
  /** Its linters and type checkers that read only code. `names` matches a shell step that starts one, `reads` their files. */
  codeCheckers?: { names: RegExp; reads: RegExp };
  /** Matches a failed import in its tools' output, and captures the package's name. It needs the flag `g`. */
  missingPackage?: RegExp;
  /** Matches the lines of its tools' output that never help to explain a failure. */
  noise?: RegExp;

  /** The names of the folders in a checkout that its tools fill and keep up to date. They stay between test runs. */
  outputFolders?: readonly string[];
  /** The one of those folders that its test command fills too, by compiling what it needs. */
  compilerFolder?: string;
  /** Matches the name of a file or folder that its tools generate. Loki never suggests one for `checks.copy`. */
  generatedNames?: RegExp;
  /** The names of the folders that hold installed or compiled packages. Loki looks for no secret of the user's there. */
  packageFolders?: readonly string[];

  install?: InstallSupport;
  setupCode?: SetupCode;
  /** For a set-up that only fills the shared caches. `missingDownload` matches a later command's complaint that one is not there. */
  downloading?: { isDownload(setup: string): boolean; missingDownload: RegExp };
  /** Its compiler's cache knows a source by its whole path, so checks use the same few folders again and again. */
  cachesByPath?: boolean;
  /**
   * A shell line that fills `caches.compiler` with what `commands` would compile, or null if they compile nothing. Every
   * later check trusts what it writes, so it must run no code of the project, whatever the `files` hold.
   */
  warmingCommand?(files: readonly string[], commands: string): string | null;
  /**
   * Its checker would report a cached finding under the base's path. So the base's `files` get this `comment` before
   * the checker's cache is made there, and only what it knows of the dependencies is reused.
   */
  checkedAnew?: { files: RegExp; comment: string };
  /** For a compiler that builds the dependencies inside the checkout. */
  precompiling?: Precompiling;
  /** Finds the dependencies that are named by a path, as those may lie outside the repository. */
  pathDependencies?: {
    /** Matches the name of a file that can hold such a path. */
    files: RegExp;
    /** The paths in one such file, as they are written. */
    read(text: string): string[];
    /** Matches the paths in such a dependency that are left out of its copy: build output and logins. */
    leftOut?: RegExp;
    /** Matches the dot files at its top that it needs. The others are left out. */
    neededDotFiles?: RegExp;
  };
  /** Without it, a new dependency is neither reported as a risk nor audited. */
  dependencies?: DependencySupport;
}

/** What a toolchain's programs need from the machine, and from the user's home, in order to work in the sandbox. */
export interface MachineSupport {
  environment?: EnvironmentSupport;
  caches?: CacheSupport;
  /** What its tools need in a private home, which commands get in place of the user's. */
  home?(paths: HomePaths): HomeContents;
  /**
   * For a tool that cannot work with read-only shared caches. Makes what one checkout's builds and tests need in
   * `folder`, which they can write in, and returns the variables for it.
   */
  privateCaches?(folder: string, paths: HomePaths): Variables;
  /** Where it is installed for this user. The sandbox hides the rest of the user's home. */
  installation?(): Installation;
  /** What to show with one of its programs that is on the PATH, if the `bin` and `lib` around it are not enough. */
  programLayout?: ProgramLayout;
  registries?: RegistrySupport;
}

export interface Formatter {
  /** It rewrites the files that are added to it. */
  command: string;
  files: RegExp;
  /** The program comes with the project's dependencies. */
  needsSetup?: boolean;
}

/** `tasks` is the text of the configured lint command, and of files such as a Makefile that run the project's tools. */
export type FormatterDetector = (sources: Sources, tasks: string) => Promise<Formatter | null>;

export interface ProjectOnMachine {
  /** The user's own checkout. None of its code may run. */
  root: string;
  env: Environment;
  setup: { line: string; isConfigured: boolean };
  test: string;
  /** The entries of `checks.copy`. */
  copied: readonly string[];
}

/**
 * A manifest holds dependencies, which a change may edit, and settings that judge the change, which it may not.
 * Returns the new manifest with the old one's settings, or null if that changes nothing. A missing manifest is null.
 * `oldFiles` are the files that were below its folder before the change.
 */
export type Freezer = (old: string | null, now: string | null, oldFiles: readonly string[]) => string | null;

interface EnvironmentSupport {
  /** Matches the names of the user's variables that commands inherit. None may hold a credential. */
  passed?: readonly RegExp[];
  /** Matches the names of the variables whose values are paths that its tools read. The sandbox shows those paths. */
  readable?: RegExp;
  /** The variables that name a folder in the private home whose path a compiler remembers. Bubblewrap keeps it the same. */
  atFixedPath?: readonly string[];
  /** Set for every command and every agent. */
  fixed?: Variables;
  /** Set for a command that the sandbox keeps from the network. */
  offline?: Variables;
  /** Set for agents only, which may do more than a check does, such as update a lockfile. */
  forAgents?: Variables;
  /** Set for every command in `checkout`. `original` is the user's own checkout. */
  forCheckout?(env: Environment, checkout: string, original: string): Environment;
  /** A folder of programs in a project that goes on the PATH before the user's folders. */
  binFolder?: string;
  /** The same, for a folder in which a dependency can put any program. It goes last while logins can be read. */
  dependencyBinFolder?: string;
}

/** Each table maps a variable to the name of a folder. Loki chooses where the folder lies, and sets the variable. */
export interface CacheSupport {
  /** Downloads that builds and tests read. Only a command with the network, such as set-up, can write there. */
  shared?: Variables;
  /** Downloads that only an install reads. A command without the network gets an empty folder that it can write in. */
  downloadOnly?: Variables;
  /** Files that are named by a hash of their input. Each checkout has its own folder, with links to what `warmingCommand` made. */
  compiler?: Variables;
  /** The cache of a linter or a type checker, named as its program is. Each checkout gets a copy of the base's. */
  checker?: Variables;
  /** More variables for the shared caches, where there is no sandbox and a checkout is set up for an agent. */
  withoutSandbox?: Variables;
}

export interface HomePaths {
  home: string;
  /** The folder of the shared caches. It outlives the home. */
  caches: string;
}

export interface HomeContents {
  variables?: Variables;
  /** The text of each file, by its path in the home. */
  files?: Record<string, string>;
  /** Links from a path in the home to a name in the shared caches, for a tool that has no variable for its cache. */
  cacheLinks?: Record<string, string>;
  /** The names of the folders that must exist in the shared caches. */
  cacheFolders?: readonly string[];
}

export interface Installation {
  /** Each variable that names a folder of installed versions, with its usual value. It is set if the folder exists. */
  roots?: Variables;
  /** More folders to show. They need not exist. A program on the PATH is shown without being listed here. */
  folders?: readonly string[];
  /** More variables with which its tools find those folders from a private home. */
  variables?: Variables;
}

/** Settings that name package registries and may hold logins. No code of a change may read a login. */
export interface RegistrySupport {
  /** The hosts of its public registries, which an agent may reach. */
  hosts: readonly string[];
  /** Its programs that fetch a package and run it, as an MCP server's command often does. */
  launchers?: readonly string[];
  /** The variables that send its tools through a proxy, for those that ignore HTTPS_PROXY. */
  throughProxy?(proxy: URL, env: Environment): Variables;
  /** The path of each of the user's settings files, by the path that its copy gets in a private home. */
  userFiles(): Record<string, string>;
  /** The names of such files in a project. */
  projectFiles?: readonly string[];
  /** Removes the comments from one of these files, so that a comment is neither copied nor taken for a login. */
  withoutComments?(text: string): string;
  /** Removes the logins from one of these files. The default handles URLs and `key = value` lines, but not XML. */
  withoutLogins?(text: string): string;
  /** Matches the lines of the user's files that would break its tools in a private home. It needs the flags `gm`. */
  droppedLines?: RegExp;
  /** Matches the names of the variables that hold a login. */
  loginVariables?: RegExp;
  /** Matches the names of the passed variables that hold a registry's URL, which may have a login in it. */
  urlVariables?: RegExp;
  /** Matches its tools' own codes for a refused login. HTTP's words for that are known without it. */
  refusal?: RegExp;
}

/**
 * A user with registry logins gets a change's new dependencies in two steps. Loki first downloads them with the logins,
 * in the base's code. It then runs the change's set-up without the logins.
 */
export interface InstallSupport {
  /** Matches the paths of the files that an install looks for, besides manifests and lockfiles. */
  settingsFiles?: RegExp;
  /**
   * The text that the file called `name` has in the first step: the change's dependencies, and nothing else of the change
   * that could run. Null leaves the base's file in place, and is the answer for a file of another toolchain.
   */
  withNewDependencies?(name: string, old: string | null, now: string): string | null;
  /** Set in the first step, so that its tools download and unpack packages and run nothing from them. */
  withoutScripts?: Variables;
  /** Matches the folders of a checkout, with their final slash, that carry downloads over to the second step. */
  keptFolders?: RegExp;
  /** Set in the second step, so that its tools prefer their caches. */
  preferCache?: Variables;
  /** Set in the second step too, if the first one downloaded everything. */
  offline?: Variables;
  /** For packages that are installed inside the checkout and still work when they are copied to another. */
  copying?: InstallCopying;
}

/**
 * The files through which a change can run code during set-up. Such a change gets caches of its own. Manifests, lockfiles
 * and `install.settingsFiles` count without being named here.
 */
interface SetupCode {
  files?: RegExp;
  /** Matches its manifests and lockfiles that only name what to download. They do not count. */
  onlyData?: RegExp;
  /** By the name of a manifest: the shell lines in its text that set-up starts. The files that they name count. */
  scripts?: Readonly<Record<string, (manifest: string, command: string) => string>>;
}

/** Lets Loki save what an install wrote, and copy it into later checkouts in place of installing again. */
export interface InstallCopying {
  /** The name of the folders that hold installed packages. */
  folder: string;
  /** Matches the other files and folders that an install makes in the checkout. They are saved too. */
  otherOutput?: RegExp;
  /** The programs whose versions decide what is installed. */
  programs: readonly string[];
  /** Splits a set-up command into an install that can be saved and the steps after it. Null if it has no such install. */
  split(command: string): [install: string, rest?: string] | null;
  /** Whether the lockfile among `files` decides all that is installed. By default, any lockfile does. */
  isPinned?(install: string, files: readonly string[]): boolean;
  /** Lets later runs reuse an install that has no lockfile. Null if Loki cannot check this one for newer versions. */
  updateCheck?(install: string, checkout: string): UpdateCheck | null;
  /** Whether the install is the same whatever this file or folder holds, though it may read it. A folder ends in a slash. */
  ignores?(entry: string): boolean;
  /** For the sources of which an install uses only a part: their names, and that part of a text. */
  partlyUsed?: { files: RegExp; partOf(text: string): string };
  /** The part of the install that must run again after a copy, or '' if there is none. */
  commandAfterCopy(install: string, checkout: string): string;
  /** Whether the installed packages may hold the project's own code, which the next commit can change. */
  holdsProjectCode(install: string, checkout: string, files: readonly string[]): boolean;
  /** Repairs the folder `entry` of `checkout`, which was installed in the checkout `origin`. */
  relocate(entry: string, origin: string, checkout: string): void;
  /** Whether the install makes hard links into a store that the user's own projects share. */
  linksToStore(install: string): boolean;
  /** Whether the installed folders name a place in the package manager's caches, and so work only with those. */
  refersToCaches(install: string): boolean;
}

/** A command that changes nothing, and tells whether a new install would choose other versions than the installed ones. */
export interface UpdateCheck {
  command: string;
  findsNone(stdout: string): boolean;
}

/** Lets Loki compile the dependencies once, with stubs for the project's sources, and copy the result into each checkout. */
export interface Precompiling {
  /** Where the compiler puts its output, from the repository's root. */
  folder: string;
  /** The lockfile at the root. Set-up may have written it. */
  lockfile: string;
  hasDependencies(lock: string): boolean;
  /** Matches the files that decide how the dependencies are compiled. */
  settingsFiles: RegExp;
  /** The text of the lockfile or of such a file without the project's own version, which a release edits. */
  withoutOwnVersion(text: string): string;
  /** Matches the files that are replaced by `stub`. All others are left out. */
  sources: RegExp;
  stub: string;
  versionCommand: string;
  /** A line that compiles what these commands of the project would, and runs nothing. Null if none of them is known. */
  command(commands: readonly string[]): string | null;
}

export interface DependencySupport {
  /** For each kind of manifest or lockfile: its name or its path, and what lists its outside packages, each with its version. */
  readers: readonly [name: RegExp, read: (text: string) => string[]][];
  /** The package's name in one entry of such a list. */
  nameOf(entry: string): string | undefined;
  /** A manifest's text without the packages that only other packages need. */
  withoutIndirect?(text: string): string;
  /** The name under which the repository's other projects can depend on this manifest's project. */
  ownName?(file: string, text: string): string | undefined;
  /** Whether such a name, given with an ordinary version, is taken from the repository and not from a registry. */
  linksOwnPackages?(root: Pick<Sources, 'read'>): Promise<boolean>;
  /** Whether a package brings no new code to a project for which `has` holds, as with the types of another package. */
  isImplied?(name: string, has: (name: string) => boolean): boolean;
  /** The audit that covers one manifest or lockfile. Without it, a changed dependency is a gap. */
  auditor?(root: Sources, file: string): Promise<Auditor>;
}
