import type { SpecFormat } from '../core/planning/spec.ts';
import type { Collector } from './collector.ts';
import type { SpecDocument } from './document.ts';

/** Reads one kind of file. To add a format, write one of these and list it in readers.ts. */
export interface SpecReader {
  format: SpecFormat;
  /** Whether the file lists tasks or requirements. */
  holds: 'tasks' | 'requirements';
  recognises(document: SpecDocument): boolean;
  read(document: SpecDocument, collector: Collector): void;
  /** Files beside it that are read with it, for their requirements. */
  companions?: RegExp;
  /** Files beside it that are only added to the text. */
  notes?: RegExp;
  /** Whether the list items that this reader skips are still requests, which the planner must not drop. */
  leavesItems?: boolean;
}
