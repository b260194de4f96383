// Starts LokiWorker.java in a JVM like the one that the build tool started, and asks it to run tests.
const { execFileSync, spawn } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const readline = require('node:readline');

/** The project's classes are loaded again and again, so optimizing them would cost more than it saves. */
const QUICK_JVM = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC'];
const COLD_MARGIN = 3;

class Worker {
  /** `own` is the folder in which the switches are set. */
  constructor(jvm, own) {
    Object.assign(this, { jvm, own, classes: path.join(own.path, 'classes'), process: null, coldMs: 0 });
    fs.mkdirSync(this.classes);
    // In Java 8, the runtime is a folder inside the JDK.
    const javac = [jvm.home, path.dirname(jvm.home)].map((home) => `${home}/bin/javac`).find(fs.existsSync) ?? 'javac';
    const sources = ['LokiWorker', jvm.worker].map((name) => path.join(__dirname, `${name}.java`));
    const options = [...QUICK_JVM.map((option) => `-J${option}`), '-proc:none', '-nowarn', '-d', this.classes];
    execFileSync(javac, [...options, '-cp', jvm.libraries.join(path.delimiter), ...sources], { stdio: 'inherit' });
  }

  start() {
    const { home, cwd, worker, ownClasses, libraries, options } = this.jvm;
    const classPath = [this.classes, ...libraries].join(path.delimiter);
    const words = ['-ea', ...QUICK_JVM, ...options, '-cp', classPath, 'LokiWorker', worker, ...ownClasses];
    const env = { ...process.env, LOKI_MUTANTS: this.own.path };
    this.process = spawn(`${home}/bin/java`, words, { cwd, env, stdio: ['pipe', 'pipe', 'ignore'] });
    this.process.on('exit', () => this.answer?.(null));
    this.process.stdin.on('error', () => this.answer?.(null));
    readline.createInterface({ input: this.process.stdout }).on('line', (line) => {
      const [mark, isClean, ...passed] = line.split('\t');
      if (mark === 'loki-answer') this.answer?.({ isClean: isClean === 'true', passed: passed.filter(Boolean) });
    });
  }

  /** Null if the JVM ended or took too long. The next request then starts a new one. */
  async ask(className, methods, { timeout, mostVisits = Number.MAX_SAFE_INTEGER }) {
    const started = Date.now();
    if (!this.process) this.start();
    const timer = setTimeout(() => this.answer(null), timeout);
    const result = await new Promise((resolve) => {
      this.answer = resolve;
      this.process.stdin.write(`${[mostVisits, className, ...methods].join('\t')}\n`);
    });
    clearTimeout(timer);
    this.coldMs ||= Date.now() - started;
    if (!result) this.stop();
    return result;
  }

  async passes(className, methods, limits) {
    // A new JVM is slow at first, which must not look like a hang.
    const timeout = limits.timeout + (this.process ? 0 : COLD_MARGIN * this.coldMs);
    return (await this.ask(className, methods, { ...limits, timeout }))?.isClean ?? false;
  }

  stop() {
    this.process?.removeAllListeners('exit').kill('SIGKILL');
    this.process?.stdout.destroy();
    this.process = null;
  }
}

module.exports = { Worker };
