import path from 'node:path';
import type { Memory, Subject } from '../../core/config/memory.ts';
import type { RunState, TaskState } from '../../core/run/state.ts';
import { count, oneLine } from '../../core/text.ts';
import { proposalsOf, recordsOf } from '../../memory/experience.ts';
import { isOverturned, type Lesson, lessonsSoFar, lessonsToKeep } from '../../memory/lessons.ts';
import { MAX_REFINEMENT, PersonaStore } from '../../memory/persona-store.ts';
import { isInLedger } from '../../memory/store.ts';
import { runPaths } from '../../system/paths.ts';
import { MemoryLibrary } from './memory-library.ts';
import { scrubbed } from './memory-scrub.ts';

const MAX_RECALLED = 6;
const MAX_EPISODES = 2;

/** Recalls memory for one run's prompts, and stores the run's lessons. */
export class RunMemory {
  private readonly library: MemoryLibrary;
  private readonly ledger: string;
  /** Each lesson is scanned for secrets once, not before every prompt. */
  private readonly cleaned = new Map<string, Memory | undefined>();

  constructor(
    private readonly root: string,
    private readonly state: RunState,
    private readonly warn: (text: string) => void,
  ) {
    this.library = new MemoryLibrary(root, state.manifest.config.memory, warn);
    this.ledger = path.join(runPaths(root, state.manifest.run).folder, 'remembered');
  }

  /**
   * The entries for a task's prompt, or for the planner's if `task` is undefined. Only the planner gets summaries of
   * earlier runs.
   */
  async recall(subject: Subject, task: TaskState | undefined): Promise<Memory[]> {
    const isFrom = ({ source }: Memory, ids: readonly string[]): boolean =>
      source.run === this.state.manifest.run && ids.includes(source.task ?? '');
    // Once a lesson is stored, use its file instead: a person may have edited or deleted it since.
    const fresh = (await this.entriesOf(lessonsSoFar(this.state))).filter((entry) => !isInLedger(entry, this.ledger));
    const stored = this.library.entries().filter((entry) => !isOverturned(this.state, entry));
    const entries = [...fresh, ...stored].filter(
      (entry) => !task || (entry.kind !== 'episodic' && !isFrom(entry, [task.id])),
    );
    if (entries.length === 0) return [];

    const { withoutNearDuplicates, fused, related } = await import('../../memory/recall.ts');
    const ranked = fused(
      entries.filter((entry) => isFrom(entry, task?.dependsOn ?? [])),
      related(entries, subject),
      (await this.library.vectors?.near(entries, `${subject.title}\n${subject.text}`)) ?? [],
    );
    const surplus = new Set(ranked.filter(({ kind }) => kind === 'episodic').slice(MAX_EPISODES));
    return withoutNearDuplicates(
      ranked.filter((entry) => !surplus.has(entry)),
      MAX_RECALLED,
    );
  }

  async keep(): Promise<void> {
    const { store } = this.library;
    for (const entry of await this.entriesOf(lessonsToKeep(this.state))) store.addOnce(entry, this.ledger);
    for (const entry of store.read().entries) if (isOverturned(this.state, entry)) store.archive(entry);
    this.library.publish();
    const moved = store.archiveOldest();
    if (moved > 0) this.warn(`Memory is full, so its oldest ${count(moved, 'file')} went to .loki/memory/archive.`);
    await this.keepExperience();
  }

  private async keepExperience(): Promise<void> {
    const { run } = this.state.manifest;
    const store = new PersonaStore(this.root);
    store.record(run, recordsOf(this.state));
    for (const { persona, task, text: proposed } of proposalsOf(this.state)) {
      const note: Lesson = { kind: 'procedural', warning: false, about: '', paths: [], source: {}, lines: [proposed] };
      const [clean] = await this.entriesOf([note]);
      const text = oneLine(clean?.text ?? '', MAX_REFINEMENT);
      const id = store.keep(run, { persona, task, text });
      if (id) this.warn(`From the next run on, ${persona} is told: "${text}" To take it back: loki persona undo ${id}`);
    }
  }

  private async entriesOf(lessons: readonly Lesson[]): Promise<Memory[]> {
    const unseen = lessons.filter((lesson) => !this.cleaned.has(JSON.stringify(lesson)));
    const entries = await scrubbed(unseen, this.root, this.state.manifest.config.checks);
    for (const [at, lesson] of unseen.entries()) this.cleaned.set(JSON.stringify(lesson), entries[at]);
    return lessons.flatMap((lesson) => this.cleaned.get(JSON.stringify(lesson)) ?? []);
  }
}
