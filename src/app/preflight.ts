import type { Repo } from '../system/repo.ts';
import type { Terms } from './session.ts';

/** What a run is about to use, in a few lines. It changes nothing. */
export async function preflight(_repo: Repo, _terms: Terms): Promise<string> {
  return '';
}
