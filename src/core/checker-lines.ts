const LINE =
  /^[^\p{L}\p{N}]{0,8}(?:\d+[.)]\s+\W{0,3})?(?:(?:STATUS|RESULT|VERIFICATION|Status|Result)\W{1,4})?(PASSED|INFO|WARNING|BLOCKER|FAILED|ERROR)\b/u;

export interface Tally {
  passed: string[];
  info: string[];
  warnings: string[];
  blockers: string[];
}

/** Sorts the lines that begin with a checker's words. A count of none, such as "BLOCKER: 0", is no finding. */
export function tally(output: string, exitCode: number | null): Tally {
  const found: Tally = { passed: [], info: [], warnings: [], blockers: [] };
  const lists = { PASSED: found.passed, INFO: found.info, WARNING: found.warnings, BLOCKER: found.blockers };
  const failures: string[] = [];
  for (const line of output.split(/\r?\n/)) {
    const [lead = '', word] = LINE.exec(line) ?? [];
    if (!word || /^\W*(0|none)\W*$/i.test(line.slice(lead.length))) continue;
    (lists[word as keyof typeof lists] ?? failures).push(line.trim());
  }
  // Test runners print PASSED beside FAILED, and the one must not hide the other.
  const speaksOurWords = Object.values(found).some((lines) => lines.length > 0);
  if (speaksOurWords && exitCode !== 0) found.blockers.push(...failures);
  return found;
}
