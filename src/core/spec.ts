/** A list item of a prose spec. Its lines, counted from 1, leave out the lists nested in it. */
export interface SpecItem {
  lines: number[];
  text: string;
}

export interface Spec {
  /** Its file, or null for a sentence. In a run, the path is from the repository's root. */
  source: string | null;
  title: string;
  text: string;
  items: SpecItem[];
}
