// Programs that leak in different ways, and some that do not. Each takes three snapshots. Usage: programs.js NAME
const EventEmitter = require('events');
const block = () => new Array(1000).fill(0);

class Bus extends EventEmitter {}
class Entry { constructor() { this.value = block(); } }
class Job { constructor() { this.entry = new Entry(); } }
class Link { constructor() { this.value = block(); this.next = null; } }
class Queue { constructor() { this.head = this.tail = new Link(); } }
class User { constructor() { this.events = []; } }

// Each returns one step of its work.
const programs = {
  listeners() {
    const bus = new Bus().setMaxListeners(0);
    return () => { const reply = block(); bus.on('reload', function onReload() { return reply; }); };
  },
  closures() {
    let latest = null;
    return () => { const previous = latest; latest = { value: block(), undo: () => previous }; };
  },
  two() {
    const jobs = [], byId = new Map(), audit = [];
    return (n) => { jobs.push(new Job()); byId.set(n, jobs[n]); audit.push({ value: block() }); };
  },
  list() {
    const queue = new Queue();
    return () => { queue.tail = queue.tail.next = new Link(); };
  },
  users() {
    const users = Array.from({ length: 20 }, () => new User());
    return (n) => users[n % 20].events.push(block());
  },
  bounded() {
    const entries = new Map(), plain = new Map();
    return (n) => { entries.set(n, new Entry()).delete(n - 40); plain.set(n, block()).delete(n - 40); };
  },
  filling() {
    const entries = new Map();
    return (n) => entries.set(n, new Entry()).delete(n - 230);
  },
};

global.app = programs[process.argv[2]]();
let tick = 0;
setInterval(() => {
  if (tick % 2) require('v8').writeHeapSnapshot();
  else for (let n = 0; n < 100; n++) app(tick * 50 + n);
  if (++tick === 6) process.exit();
}, 10);
