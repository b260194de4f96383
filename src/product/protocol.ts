// What Loki and its driver say to each other. The driver runs inside the sandbox, where the product's ports can be reached.
import type { Start } from '../toolchains/shared/start.ts';

/** How to start a tree's product. */
export interface App {
  programs: Start[];
  /** The folder of a static site, which the driver serves itself. */
  site: string | null;
  services: string[];
  /** Null if nobody has named any. The root is then loaded, and an API need not have one. */
  pages: string[] | null;
  /** `/` is loaded beside the named pages. Only loki.yaml can leave it out. */
  loadsRoot?: boolean;
}

/** A Playwright suite of the project's own. */
export interface Suite {
  settings: string;
  /** Its settings have a `webServer`. */
  startsProduct: boolean;
}

export interface JourneyJob {
  files: string[];
  /** Null for Loki's own journeys. */
  suite: Suite | null;
  keepsTraces?: boolean;
  /** A shorter time for each journey, and no pictures. It is for code that is expected to fail them. */
  trialMs?: number;
  /** The address of a deployed product. The journeys use that one, and nothing is started. */
  deployedAt?: string;
  /** The folder of the mutants' switches. With `trialMs` too, the run stops at its first failure. */
  switches?: string;
}

/** A request that Loki makes from an example in the API's description. */
export interface ApiRequest {
  method: string;
  /** With its query. */
  path: string;
  json?: unknown;
}

/** What the product answered to a request. */
export interface Exchange {
  method: string;
  /** Without its query. */
  path: string;
  /** 0 if there was no answer. */
  status: number;
  /** The media type, without its parameters. */
  type: string;
  /** Only JSON is kept, and only if it could be read whole. */
  body?: string;
}

export type Work =
  | { is: 'pages' }
  | { is: 'requests'; requests: ApiRequest[] }
  | ({ is: 'journeys' } & JourneyJob)
  /** Keep the product running. Where the sandbox has its own network, `socket` leads out of it. */
  | { is: 'serve'; socket: string | null }
  /** An agent runs journeys by hand. */
  | { is: 'by-hand' };

/** Each secret that the product is given, and the label that takes its place. The longest secret comes first. */
export type SecretLabels = [secret: string, label: string][];

export interface Job {
  app: App;
  work: Work;
  /** A free port, for PORT. */
  port: number;
  browser: string | null;
  /** The folder of Loki's own `@playwright/test`. */
  playwright: string;
  /** An empty folder for the report and its pictures. */
  output: string;
  /** HOME is the checkout's own, and not the user's. */
  hasPrivateHome: boolean;
  /** No picture may show these. */
  secrets: SecretLabels;
}

export interface Up {
  is: 'up';
  /** The product's own port, followed by its other ports that speak HTTP. Empty if none does. */
  ports: number[];
  /** Those of them that speak HTTPS. */
  securePorts?: number[];
  followsPort: boolean;
  /** Set if the product refuses to be called `localhost`. */
  host?: string;
  servesPages: boolean;
}

/** `ended` and `silent` are about one of its programs, and `no-service` about a service. */
export interface Down {
  is: 'ended' | 'silent' | 'no-service';
  command: string;
  exitCode: number | null;
  output: string;
}

export type Startup = Up | Down;

export interface Fault {
  kind: 'server-error' | 'no-answer' | 'no-page' | 'exception' | 'missing-file' | 'refused';
  /** It holds no port and no line number, so the same fault has the same text in another tree. */
  text: string;
  detail?: string;
}

/** A serious accessibility fault of one element. */
export interface Violation {
  rule: string;
  help: string;
  element: string;
}

/** What was seen of a page. Its pictures are named from the output folder. */
export interface Seen {
  faults: Fault[];
  /** Failed requests and errors in the console, which may explain a failure and are none themselves. */
  remarks: string[];
  /** The other hosts whose scripts could not be loaded. */
  unreachable: string[];
  violations: Violation[];
  pictures: { desktop?: string; phone?: string };
}

export interface PageReport extends Seen {
  path: string;
  wasInBrowser: boolean;
}

export interface JourneyReport extends Seen {
  file: string;
  /** Empty for a file that does not load. */
  path: string[];
  status: 'pass' | 'fail' | 'skip';
  message: string;
  ms: number;
  trace?: string;
  /** The product's answers to the journey's own requests, and to those of its page's scripts. */
  exchanges?: Exchange[];
}

export interface Report {
  /** Null if the project's own suite starts the product. */
  startup: Startup | null;
  /** The end of what the product printed. */
  log: string;
  pages: PageReport[];
  journeys: JourneyReport[];
  exchanges?: Exchange[];
  /** Why the browser could not be used, if it was needed. */
  browserFault?: string;
  /** Why Playwright Test gave no results. */
  runnerFault?: string;
}

export const REPORT_FILE = 'report.json';

/** While it serves, the driver prints one of these on each line. */
export type Notice = { log: string } | { startup: Startup; restartPort: number };

/** The variables through which agents and journeys reach the product. */
export const APP_URL = 'LOKI_APP_URL';
export const RESTART_URL = 'LOKI_APP_RESTART_URL';

export const urlOf = (port: number, host = 'localhost', isSecure = false): string =>
  `${isSecure ? 'https' : 'http'}://${host}:${port}`;

/** The address of each of the product's ports, its own first. */
export const addressesOf = ({ ports, securePorts = [], host }: Up): string[] =>
  ports.map((port) => urlOf(port, host, securePorts.includes(port)));

export const nothingSeen = (): Seen => ({ faults: [], remarks: [], unreachable: [], violations: [], pictures: {} });
