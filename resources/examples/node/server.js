// A request handler that keeps a session for each caller, and forgets to end them. With `fixed` it keeps the latest 300.
const v8 = require('v8');

class Session {
  constructor(id) { this.user = `user ${id}`; this.cart = new Array(250).fill(0); }
}
class SessionStore {
  constructor() { this.sessions = new Map(); }
  remember(id) {
    this.sessions.set(id, new Session(id));
    if (process.argv[2] === 'fixed') this.sessions.delete(id - 300);
  }
}
class RouteTable {
  constructor() { this.routes = new Array(200000).fill(1); }
}
class Server {
  constructor() { this.store = new SessionStore(); this.table = new RouteTable(); }
  handle(id) { this.store.remember(JSON.parse(`{"id":${id},"items":[${'1.5,'.repeat(1500)}0]}`).id); }
}

global.app = new Server();
let round = 0;
const timer = setInterval(() => {
  for (let i = 0; i < 100; i++) app.handle(round * 100 + i);
  if (++round % 15 === 0) v8.writeHeapSnapshot();
  if (round === 50) clearInterval(timer);
}, 150);
