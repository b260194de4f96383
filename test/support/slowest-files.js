import path from 'node:path';

const SHOWN = 15;

/** A Vitest reporter that lists the slowest test files. It comes first, so that Vitest's totals stay the last lines. */
export default class SlowestFiles {
  onTestRunEnd(modules) {
    if (modules.length <= SHOWN) return;
    const lines = modules
      .map((module) => ({ file: path.relative('.', module.moduleId), ms: module.diagnostic().duration }))
      .sort((a, b) => b.ms - a.ms)
      .slice(0, SHOWN)
      .map(({ file, ms }) => `${(ms / 1000).toFixed(0).padStart(6)} s  ${file}`);
    console.log(`\nThe slowest test files:\n${lines.join('\n')}`);
  }
}
