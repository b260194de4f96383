import path from 'node:path';
import * as z from 'zod';
import type { EmbeddingSettings, Memory } from '../core/config/memory.ts';
import { unique } from '../core/text.ts';
import { parseJson, readIfExists, replaceFile, sha256 } from '../system/files.ts';

const BATCH = 64;
const MAX_CHARACTERS = 2000;
const vectorSchema = z.array(z.number()).min(1);
const replySchema = z.object({ data: z.array(z.object({ index: z.int().optional(), embedding: vectorSchema })) });

/** Search by meaning, through an OpenAI-compatible embeddings endpoint. */
export class Vectors {
  private readonly known = new Map<string, number[]>();
  private hasFailed = false;

  constructor(
    private readonly settings: EmbeddingSettings,
    private readonly cache: string,
    private readonly warn: (text: string) => void,
    /** The time limit for all requests of one search. Vectors that arrived in time are cached for the next run. */
    private readonly timeoutMs = 10_000,
  ) {}

  /**
   * The entries that are similar to the query, most similar first. After one failure it warns, and returns nothing from
   * then on.
   */
  async near(entries: readonly Memory[], query: string): Promise<Memory[]> {
    if (this.hasFailed || entries.length === 0) return [];
    try {
      const [wanted = [], ...vectors] = await this.vectorsOf([query, ...entries.map(({ text }) => text)]);
      return entries
        .map((entry, at) => ({ entry, similarity: cosine(wanted, vectors[at] ?? []) }))
        .filter(({ similarity }) => similarity >= this.settings.floor)
        .sort((a, b) => b.similarity - a.similarity)
        .map(({ entry }) => entry);
    } catch (error) {
      const { message, cause } = error as Error;
      const why = cause instanceof Error && cause.message ? cause.message : message;
      if (!this.hasFailed) this.warn(`Memory is searched by words alone, as \`memory.embeddings\` failed: ${why}.`);
      this.hasFailed = true;
      return [];
    }
  }

  private async vectorsOf(whole: readonly string[]): Promise<number[][]> {
    const texts = whole.map((text) => text.slice(0, MAX_CHARACTERS).replace(/\p{Cs}/gu, ''));
    const missing = unique(texts).filter((text) => !this.load(text));
    const signal = AbortSignal.timeout(this.timeoutMs);
    for (let from = 0; from < missing.length; from += BATCH) {
      const batch = missing.slice(from, from + BATCH);
      const vectors = await this.request(batch, signal);
      for (const [at, text] of batch.entries()) {
        this.known.set(text, vectors[at] ?? []);
        replaceFile(this.fileOf(text), JSON.stringify(vectors[at]), { durable: false });
      }
    }
    return texts.map((text) => this.known.get(text) ?? []);
  }

  private load(text: string): boolean {
    if (this.known.has(text)) return true;
    const { data } = vectorSchema.safeParse(parseJson(readIfExists(this.fileOf(text)) ?? ''));
    if (data) this.known.set(text, data);
    return data !== undefined;
  }

  private fileOf(text: string): string {
    return path.join(this.cache, `${sha256(JSON.stringify([this.settings.url, this.settings.model, text]))}.json`);
  }

  private async request(input: string[], signal: AbortSignal): Promise<number[][]> {
    const { model, keyEnv } = this.settings;
    const key = keyEnv && process.env[keyEnv]?.trim();
    if (keyEnv && !key) throw new Error(`the variable ${keyEnv} is not set`);
    const url = new URL(this.settings.url);
    // Check these two cases here, because the errors from `fetch` would quote the credential.
    if (key && /[^!-~]/.test(key)) throw new Error(`the variable ${keyEnv} holds more than a key`);
    if (url.username || url.password) throw new Error('its url holds a login; name a variable in keyEnv instead');
    url.pathname = url.pathname.replace(/(\/embeddings)?\/*$/, '/embeddings');
    const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
    const body = JSON.stringify({ model, input });
    const response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'error' });
    const reply = replySchema.safeParse(parseJson(await response.text())).data;
    if (!response.ok) throw new Error(`${url.host} answered with HTTP ${response.status}`);
    if (reply?.data.length !== input.length)
      throw new Error(`${url.host} did not answer with one vector for each text`);
    return reply.data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
  }
}

function cosine(a: readonly number[], b: readonly number[]): number {
  if (a.length !== b.length)
    throw new Error('its vectors differ in length from the cached ones, which `loki clean` removes');
  const dot = (x: readonly number[], y: readonly number[]): number =>
    x.reduce((sum, value, at) => sum + value * (y[at] ?? 0), 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}
