// What the checks learn about the running product, and how a person is told to start it.
import type { CheckResult } from '../checks/check.ts';

/** A product that Loki has started. */
export interface Product {
  /** The commands that Loki ran first: set-up, the build and any download. */
  install: string[];
  services: string[];
  /** Each runs beside the others. A static site has none. */
  start: string[];
  /** The folder of a static site. */
  site?: string;
  /** The port that it chose itself, or null if it listens on PORT. */
  port: number | null;
  /** Set if it refuses to be called `localhost`. */
  host?: string;
  /** Set if it speaks HTTPS. */
  isSecure?: boolean;
  servesPages: boolean;
  /** The change edits something besides tests and documents. */
  isChanged: boolean;
}

/** A file in the run's folder that shows what the product did. */
export interface Artifact {
  kind: 'desktop' | 'phone' | 'trace';
  /** The journey's label, or the page's path. */
  of: string;
  /** From the run's folder. */
  file: string;
  sha256: string;
}

export const artifactFile = ({ kind, sha256 }: Pick<Artifact, 'kind' | 'sha256'>): string =>
  `evidence/${sha256.slice(0, 16)}.${kind === 'trace' ? 'zip' : 'png'}`;

export const productIn = (results: readonly Pick<CheckResult, 'product'>[]): Product | undefined =>
  results.find(({ product }) => product)?.product;

export const artifactsIn = (results: readonly { artifacts?: Artifact[] | undefined }[]): Artifact[] =>
  results.flatMap(({ artifacts = [] }) => artifacts);

const USUAL_PORT = 3000;

/** The lines that start the product in a user's shell, each in a terminal of its own, and its address then. */
export function howToStart(product: Pick<Product, 'start' | 'port' | 'host' | 'isSecure'>): {
  commands: string[];
  url: string;
} {
  const { start, port, host = 'localhost', isSecure } = product;
  const withPort = (line: string): string =>
    /[$&|;(\n]/.test(line) ? `export PORT=${USUAL_PORT}; ${line}` : `PORT=${USUAL_PORT} ${line}`;
  return {
    commands: port === null ? start.map(withPort) : start,
    url: `${isSecure ? 'https' : 'http'}://${host}:${port ?? USUAL_PORT}`,
  };
}
