// What a project's build added to a checkout, and what its test command then does with that.
import fs from 'node:fs';
import path from 'node:path';

export class BuildOutput {
  private readonly asBuilt: string[];

  /** `entries` are the files and folders that the build added, by their paths in the checkout. */
  constructor(
    private readonly checkout: string,
    readonly entries: readonly string[],
  ) {
    this.asBuilt = entries.map((entry) => this.describe(entry));
  }

  /** The full paths of the entries that still have the files and sizes that the build gave them. */
  unchangedPlaces(): string[] {
    const unchanged = this.entries.filter((entry, index) => this.describe(entry) === this.asBuilt[index]);
    return unchanged.map((entry) => path.resolve(this.checkout, entry));
  }

  /** Returns a function that tells whether any of the files may have been read since. */
  watchReads(): () => boolean {
    const files = this.files();
    const isRead = (file: string): boolean => fs.lstatSync(file, { throwIfNoEntry: false })?.atimeMs !== 0;
    // File systems record a read only if the last one is older than the last write.
    const forget = (file: string): void => fs.lutimesSync(file, 0, fs.lstatSync(file).mtimeMs / 1000);
    const sample = files.find((file) => fs.lstatSync(file).size > 0);
    if (!sample) return () => true;
    forget(sample);
    fs.readFileSync(sample);
    // A disk that is mounted with `noatime` records none.
    if (!isRead(sample)) return () => true;
    for (const file of files) forget(file);
    return () => files.some(isRead);
  }

  private describe(entry: string): string {
    return JSON.stringify(this.files([entry]).map((file) => [file, fs.lstatSync(file).size]));
  }

  /** Links are not followed. */
  private files(entries = this.entries): string[] {
    const below = (place: string): string[] => {
      const stat = fs.lstatSync(place, { throwIfNoEntry: false });
      if (!stat?.isDirectory()) return stat?.isFile() ? [place] : [];
      return fs.readdirSync(place).flatMap((name) => below(path.join(place, name)));
    };
    return entries.flatMap((entry) => below(path.resolve(this.checkout, entry)));
  }
}
