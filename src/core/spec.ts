/** A list item of a prose spec. Its lines, counted from 1, leave out the lists nested in it. */
export interface SpecItem {
  lines: number[];
  text: string;
}

export interface Spec {
  /** The file as the user named it, or null for a sentence. */
  source: string | null;
  title: string;
  text: string;
  items: SpecItem[];
}
