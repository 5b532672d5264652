// @ts-check
// The probe that `heapglass record` preloads into each Node process. It turns the GC trace on, and saves sampled heap
// profiles, and snapshots if they are asked for. docs/recording-node.md describes the files.
//
// Timers never fire while the program computes, so a worker thread keeps the time, and has the inspector interrupt the
// main thread. No socket is opened. Whatever fails here must leave the program running, and print nothing. A syntax
// error cannot be caught, so the syntax is that of Node 10.
'use strict';

// These are taken before the program can replace them, as a test's mocks do.
const { fstatSync, realpathSync, renameSync, unlinkSync, writeFileSync } = require('fs');
const { join } = require('path');
const { cpuUsage, memoryUsage, uptime } = process;
const { stringify } = JSON;
const SystemDate = Date;

/**
 * What `record` asks for, as JSON in HEAPGLASS_NODE_PROBE.
 * @typedef {object} Settings
 * @property {string} folder
 * @property {boolean} profiles
 * @property {boolean} snapshots
 * @property {number} interval Seconds between censuses. With 0 they thin out.
 */

const FORMAT_VERSION = 1;
const SAMPLING_STEP = 128 * 1024; // bytes
const SHORTEST_GAP = 0.3; // seconds between profiles
const GAP_PER_COST = 20; // so that profiles take a twentieth of the time
const [EARLY_PROFILES, EARLY_GAP_PER_COST] = [8, 12]; // A verdict needs some, however short the run is.
const GAP_PER_AGE = 1 / 20; // so that a run of ten hours leaves under 200 of them
const FIRST_SNAPSHOT = 1.5; // seconds of the program's own time; each later one waits until that has doubled
const NEARLY_FULL = 0.4; // of the heap's limit, which includes the young generation
const GROWTH_STEP = 0.08; // of that limit
const TICK_MS = 20;
const LONGEST_WAIT_MS = 3000; // for the clock thread to start or stop
const PACKAGE_MANAGER = /[\\/](npm-cli|npm-prefix|npx-cli|yarn(pkg|-[\d.]+)?|pnp[mx]|corepack)\.[cm]?js$/;
const THIS_FILE = /[\\/]probes[\\/]node\.cjs$/;
const ENTRY_POINT = 'heapglass.probe'; // the key of a symbol on `process`, by which the clock thread calls in

// The cells that the two threads share, and the values of STATE.
const [STATE, TICKS_LEFT] = [0, 1];
const [STARTING, RUNNING, STOPPING, STOPPED] = [0, 1, 2, 3];
const BUSY = -1; // in TICKS_LEFT, until the main thread has answered

/** Takes the censuses of the main thread, and says when the next is due. */
class Censuses {
  /** @param {Settings} settings */
  constructor(settings) {
    this.settings = settings;
    this.script = mainScript();
    this.saved = 0;
    this.snapshotSeconds = 0;
    this.nextProfile = uptime() + (settings.interval || SHORTEST_GAP);
    this.nextSnapshot = settings.interval || FIRST_SNAPSHOT;
    this.session = new (require('inspector').Session)();
    this.session.connect();
    this.ask('HeapProfiler.startSampling', { samplingInterval: SAMPLING_STEP });
  }

  /** Return the number of ticks until a profile is due. */
  ticksLeft() {
    return Math.min(Math.max(Math.ceil(((this.nextProfile - uptime()) * 1000) / TICK_MS), 1), 2 ** 30);
  }

  /** Save what is due. A heap that is nearly full is always due, since the process may be about to die of it. */
  takeDue() {
    const heap = require('v8').getHeapStatistics();
    if (uptime() < this.nextProfile && heap.used_heap_size < NEARLY_FULL * heap.heap_size_limit) return;
    // While a session is open, the inspector keeps the arguments of console.log alive.
    this.ask('Runtime.discardConsoleEntries');
    this.saveProfile();
    if (this.settings.snapshots && uptime() - this.snapshotSeconds >= this.nextSnapshot) this.saveSnapshot();
  }

  saveProfile() {
    const [started, cpuBefore] = [uptime(), cpuUsage()];
    // Otherwise another thread would still be freeing dead Buffers while they are counted.
    require('v8').setFlagsFromString('--no-concurrent-array-buffer-sweeping');
    const answer = this.ask('HeapProfiler.getSamplingProfile');
    require('v8').setFlagsFromString('--concurrent-array-buffer-sweeping');
    const { head } = answer.profile;
    const seconds = uptime();
    leaveOutProbe(head);
    const bufferBytes = memoryUsage().arrayBuffers;
    const heapglass = { version: FORMAT_VERSION, seconds, samplingStep: SAMPLING_STEP, bufferBytes, script: this.script };
    this.save('heapprofile', (file) => writeFileSync(file, stringify({ head, heapglass, samples: [] })));
    const cpu = cpuUsage(cpuBefore);
    const cost = Math.min(uptime() - started, (cpu.user + cpu.system) / 1e6); // Waiting for a processor is no cost.
    const gapPerCost = this.saved < EARLY_PROFILES ? EARLY_GAP_PER_COST : GAP_PER_COST;
    const gap = Math.max(SHORTEST_GAP, gapPerCost * cost, GAP_PER_AGE * (started - this.snapshotSeconds));
    this.nextProfile = uptime() + (this.settings.interval || gap);
  }

  saveSnapshot() {
    const started = uptime();
    const age = started - this.snapshotSeconds;
    this.save('heapsnapshot', require('v8').writeHeapSnapshot);
    this.snapshotSeconds += uptime() - started;
    this.nextProfile += uptime() - started;
    this.nextSnapshot = age + (this.settings.interval || age);
  }

  /**
   * Write a private file that is named as Node names its own. It gets that name only once it is whole.
   * @param {string} suffix
   * @param {(file: string) => unknown} write
   */
  save(suffix, write) {
    const now = new SystemDate();
    const local = new SystemDate(now.getTime() - now.getTimezoneOffset() * 60000);
    const date = local.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '.');
    const name = `Heap.${date}.${process.pid}.0.${String(++this.saved).padStart(3, '0')}.${suffix}`;
    const unfinished = join(this.settings.folder, `.${name}.part`);
    writeFileSync(unfinished, '', { flag: 'wx', mode: 0o600 });
    try {
      write(unfinished);
      renameSync(unfinished, join(this.settings.folder, name));
    } catch (error) {
      unlinkSync(unfinished);
      throw error;
    }
  }

  /**
   * Return the inspector's answer, which in the same thread comes at once.
   * @param {string} method
   * @param {object} [parameters]
   * @returns {any}
   */
  ask(method, parameters = {}) {
    let answer;
    this.session.post(method, parameters, (_, result) => (answer = result));
    return answer;
  }
}

/**
 * Take what this file has allocated out of a profile's tree.
 * @param {import('inspector').HeapProfiler.SamplingHeapProfileNode} node
 */
function leaveOutProbe(node) {
  node.children = node.children.filter(({ callFrame }) => !THIS_FILE.test(callFrame.url));
  node.children.forEach(leaveOutProbe);
}

/**
 * The clock thread: call the main thread when a census is due, and whenever the process has grown by a step.
 * Its loop allocates nothing, since a collection here would be in the trace too.
 * @param {{cells: Int32Array, growthStep: number}} shared
 */
function keepTime({ cells, growthStep }) {
  const session = new (require('inspector').Session)();
  const call = { expression: `process[Symbol.for('${ENTRY_POINT}')]()`, silent: true };
  try {
    session.connectToMainThread();
    emptyYoungGeneration();
    let sizeAtLastCall = memoryUsage.rss();
    Atomics.compareExchange(cells, STATE, STARTING, RUNNING);
    Atomics.notify(cells, STATE);
    while (Atomics.wait(cells, STATE, RUNNING, TICK_MS) === 'timed-out') {
      if (Atomics.load(cells, TICKS_LEFT) === BUSY) continue;
      const size = memoryUsage.rss();
      sizeAtLastCall = Math.min(sizeAtLastCall, size);
      if (Atomics.sub(cells, TICKS_LEFT, 1) > 1 && size < sizeAtLastCall + growthStep) continue;
      sizeAtLastCall = size;
      Atomics.store(cells, TICKS_LEFT, BUSY);
      session.post('Runtime.evaluate', call);
    }
  } finally {
    session.disconnect();
    Atomics.store(cells, STATE, STOPPED);
    Atomics.notify(cells, STATE);
  }
  Atomics.wait(cells, STATE, STOPPED); // Until Node ends it. Back in its event loop, it would collect.
}

/** Allocate until this thread collects. */
function emptyYoungGeneration() {
  const used = () => require('v8').getHeapStatistics().used_heap_size;
  for (let before = 0, now = used(); now >= before; now = used()) {
    before = now;
    new Array(4096).fill(0);
  }
}

/** @param {Settings} settings */
function startCensuses(settings) {
  const censuses = new Censuses(settings);
  const cells = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
  cells[TICKS_LEFT] = censuses.ticksLeft();
  const answerCall = () => {
    try {
      censuses.takeDue();
    } catch {
      censuses.nextProfile = 2 * uptime(); // The disk may be full, or the stack, and that may pass.
    }
    Atomics.store(cells, TICKS_LEFT, censuses.ticksLeft());
  };
  Object.defineProperty(process, Symbol.for(ENTRY_POINT), { value: answerCall });

  const growthStep = Math.round(GROWTH_STEP * require('v8').getHeapStatistics().heap_size_limit);
  const clock = new (require('worker_threads').Worker)(__filename, {
    workerData: { [ENTRY_POINT]: { cells, growthStep } },
    env: {},
    execArgv: [],
    stdout: true, // Otherwise it would be piped into the program's.
    stderr: true,
    resourceLimits: { maxYoungGenerationSizeMb: 6 },
  });
  clock.on('error', () => {}).unref();
  process.on('exit', () => require('v8').setFlagsFromString('--no-trace-gc')); // It collects as it is torn down.
  beforeTheEnd(() => {
    Atomics.compareExchange(cells, STATE, RUNNING, STOPPING);
    Atomics.notify(cells, STATE);
    Atomics.wait(cells, STATE, STOPPING, LONGEST_WAIT_MS);
  });
  Atomics.wait(cells, STATE, STARTING, LONGEST_WAIT_MS);
}

/**
 * Call a function before the process exits or kills itself. If the clock thread were still connected then, Node would
 * print that it waits for a debugger.
 * @param {() => void} disconnect
 */
function beforeTheEnd(disconnect) {
  process.on('exit', disconnect);
  const kill = process.kill;
  process.kill = (pid, signal) => {
    const reachesItself = [0, 1, process.pid].includes(Math.abs(pid));
    if (reachesItself && signal !== 0 && !process.listenerCount(String(signal || 'SIGTERM'))) disconnect();
    return kill.call(process, pid, signal);
  };
}

/** Return whether standard output, to which V8 writes the trace, is `record`'s and no file or pipe of the program's. */
function writesToTheFilter() {
  if (process.platform === 'win32') {
    // Pipes have no identity there, so `record` marks the process that it starts, whose children lose the mark.
    const isFirst = 'HEAPGLASS_NODE_FIRST' in process.env;
    delete process.env.HEAPGLASS_NODE_FIRST;
    return isFirst;
  }
  const { dev, ino } = fstatSync(1, { bigint: true });
  return process.env.HEAPGLASS_STDOUT === `${dev}:${ino}`;
}

/** Return the file that Node was told to run, behind any link such as those in node_modules/.bin. */
function mainScript() {
  try {
    return realpathSync(process.argv[1]);
  } catch {
    return ''; // The script is no file, as with --eval.
  }
}

function start() {
  const { isMainThread, workerData } = require('worker_threads');
  if (!isMainThread) {
    if (require.main === module) keepTime(workerData[ENTRY_POINT]);
    return;
  }
  const mayTrace = writesToTheFilter();
  if (PACKAGE_MANAGER.test(mainScript())) return;
  /** @type {Settings} */
  const settings = JSON.parse(process.env.HEAPGLASS_NODE_PROBE || '');
  // An isolate has only one sampler.
  const samplesItself = /--heap[-_]prof\b/.test([...process.execArgv, process.env.NODE_OPTIONS].join(' '));
  try {
    if (settings.profiles && !samplesItself) startCensuses(settings);
  } finally {
    if (mayTrace) require('v8').setFlagsFromString('--trace-gc');
  }
}

try {
  start();
} catch {
  // The program runs all the same, and `record` says what is missing.
}
