// `npm run bench -- history PATH`: runs `loki verify` on the last commits of a clone.
// docs/development/performance.md gives the method.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { checkCpuCanBeMeasured, measure } from './cpu.mjs';
import { bareRun } from './history-bare.mjs';
import { changesCode, describeCommit, printable, readReceipt, summarize } from './history-report.mjs';
import { shipped } from './sandpit.mjs';

const git = (cwd, ...args) =>
  execFileSync('git', ['-C', cwd, ...args], { encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 }).trim();

/** npm starts a script in the package's folder, and says in INIT_CWD where the user was. */
const typedPath = (typed) => path.resolve(process.env.INIT_CWD ?? '.', typed);

function count(typed) {
  if (!/^[1-9]\d*$/.test(typed)) throw new InvalidArgumentError('Give a whole number from 1.');
  return Number(typed);
}

const program = () =>
  new Command('npm run bench -- history')
    .argument('<path>', 'a local clone, which is only read', typedPath)
    .option('-n, --commits <n>', 'how many first-parent commits to verify', count, 10)
    .option('--newest <ref>', 'the newest of them', 'HEAD')
    .option('--json <file>', 'append one line for each commit, with every gap and note', typedPath)
    .option('--bare-every <n>', 'measure the bare run once for this many commits', count, 1)
    .option('--minutes <n>', 'give up on a commit after this long', count, 20)
    .option('--cold', 'do not warm the caches by verifying an earlier commit first')
    .option('--keep <folder>', "keep the copies and Loki's caches here, for the next run", typedPath)
    .option('--loki <file>', 'the built Loki to measure', typedPath, shipped('dist/loki.js'));

/** The commits that have a parent, the newest first. */
function lastCommits(source, newest, most) {
  const options = ['--first-parent', '--no-show-signature', `--max-count=${most}`, '--format=%H%x00%P%x00%s'];
  return git(source, 'log', ...options, '--end-of-options', newest, '--')
    .split('\n')
    .map((line) => line.split('\0'))
    .map(([commit, parents, subject]) => ({ commit, parent: parents.split(' ')[0], subject }))
    .filter(({ parent }) => parent);
}

const SETTINGS = 'loki.yaml';

/** Old commits have no loki.yaml, so whoever measures them may leave an untracked one in the clone. */
const hasOwnSettings = (clone) => git(clone, 'ls-files', '--others', '--', SETTINGS) !== '';

function copyOf(source, newest, folder) {
  if (!fs.existsSync(folder)) git(source, 'clone', '--quiet', '--no-hardlinks', '--no-checkout', '.', folder);
  git(folder, 'fetch', '--quiet', source, newest);
  if (hasOwnSettings(source)) fs.copyFileSync(path.join(source, SETTINGS), path.join(folder, SETTINGS));
  return folder;
}

const checkOut = (copy, commit) => git(copy, 'checkout', '--quiet', '--force', '--detach', commit);

async function verify({ commit, parent }, { copy, lokiHome, loki, minutes, signal }) {
  checkOut(copy, commit);
  const accepted = hasOwnSettings(copy) ? ['--expect-change', SETTINGS] : [];
  const { stdout, stderr, status, cpu, wall } = await measure(
    [process.execPath, loki, 'verify', '--base', parent, '--json', ...accepted],
    {
      cwd: copy,
      env: { ...process.env, LOKI_HOME: lokiHome },
      signal: AbortSignal.any([signal, AbortSignal.timeout(minutes * 60_000)]),
    },
  );
  signal.throwIfAborted();
  const receipt = [0, 1, 2].includes(status) && stdout && JSON.parse(stdout).receipt;
  if (receipt) return { cpu, wall, ...readReceipt(JSON.parse(fs.readFileSync(path.resolve(copy, receipt), 'utf8'))) };
  const ending = status === null ? `was ended after ${Math.round(wall)} s` : `exited with ${status}`;
  const error = `Loki ${ending}:\n${(stderr + stdout).slice(-1000)}`;
  return { cpu, wall, ...readReceipt({ headline: 'NO VERDICT', failures: [], gaps: [], facts: [] }), error };
}

async function run(source, options, work, signal) {
  const commits = lastCommits(source, options.newest, options.commits + 1);
  if (commits.length === 0) throw new Error(`${options.newest} has no parent. Fetch more of the history.`);
  const earlier = commits[options.commits];
  const [copy, bareCopy] = ['verify', 'bare'].map((name) =>
    copyOf(source, commits[0].commit, path.join(work, name, path.basename(source))),
  );
  const settings = { ...options, copy, lokiHome: path.join(work, 'loki-home'), signal };

  let isWarm = fs.existsSync(path.join(copy, '.loki'));
  if (!isWarm && !options.cold && earlier) {
    console.log(`Warming the caches on ${earlier.commit.slice(0, 8)}, which is not counted.`);
    isWarm = !(await verify(earlier, settings)).error;
  }
  const start = isWarm ? 'are warm' : 'are cold for the first commit, and then warm';
  console.log(
    `Downloads, installs and compilers' caches ${start}. A commit pays for the dependencies that it changes.\n`,
  );

  const records = [];
  let bare = null;
  let lastBareAt = 0;
  for (const [index, each] of commits.slice(0, options.commits).reverse().entries()) {
    const verdict = await verify(each, settings);
    const { commands } = verdict;
    const isNew = Object.entries(commands).some(([step, command]) => bare?.commands[step] !== command);
    if (commands.tests && (isNew || index - lastBareAt >= options.bareEvery)) {
      checkOut(bareCopy, each.commit);
      bare = { commit: each.commit, commands, ...(await bareRun(bareCopy, commands, signal)) };
      lastBareAt = index;
    }
    const files = git(copy, 'diff', '--name-only', '-z', each.parent, each.commit).split('\0').filter(Boolean);
    const ratio = bare && !verdict.error ? verdict.cpu / bare.cpu : null;
    const about = { repository: path.basename(source), ...each, files, changesCode: changesCode(files) };
    const record = { ...about, isWarm: isWarm || index > 0, ...verdict, bare, ratio };
    records.push(record);
    console.log(describeCommit(record));
    if (options.json) fs.appendFileSync(options.json, `${JSON.stringify(record)}\n`);
  }
  console.log(`\n${summarize(records)}`);
  if (records.some(({ error }) => error)) process.exitCode = 1;
}

export async function history(args) {
  const parsed = program().parse(args, { from: 'user' });
  const options = parsed.opts();
  const stopping = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stopping.abort(new Error(`Stopped by ${name}.`)));
  const work = options.keep ?? fs.mkdtempSync(path.join(os.tmpdir(), 'loki-history-'));
  try {
    checkCpuCanBeMeasured();
    if (options.json) fs.appendFileSync(options.json, '');
    await run(parsed.processedArgs[0], options, work, stopping.signal);
  } catch (error) {
    console.error(printable(error.stderr || error.message));
    process.exitCode = 1;
  } finally {
    // Go makes the folders of its module cache read-only.
    if (!options.keep) execFileSync('sh', ['-c', 'chmod -R u+w "$0" && rm -rf "$0"', work]);
  }
}
