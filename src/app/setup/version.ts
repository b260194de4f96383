/** The build puts package.json's version here. */
declare const LOKI_VERSION: string;

export const VERSION = typeof LOKI_VERSION === 'undefined' ? 'source' : LOKI_VERSION;
