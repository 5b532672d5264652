// One snapshot with known owners, and with secrets wherever a snapshot could repeat them. A block is about 100 kB.
const block = (count) => new Array(count * 12500).fill(0);
const secret = (ending) => JSON.parse(`"${'terces'.split('').reverse().join('')}${ending}"`);
class Owner { constructor(held) { this.held = held; } }
class App {}
class Key {}
class Left { constructor(held) { this.held = held; } }
class Right { constructor(held) { this.held = held; } }
class Link { constructor(next) { this.next = next; } }
class Account { constructor() { this.password = secret('Password'); this[this.password] = block(1); } }

function build() {
  const owner = new Owner(block(4)), key = new Key(), shared = block(2);
  let chain = null;
  for (let n = 0; n < 50; n++) chain = new Link(chain);
  return {
    owner, watcher: new WeakRef(owner.held), // A weak reference does not share it.
    key, table: new WeakMap([[key, block(6)], [Object(1), secret('Value')]]), // A value belongs to its key.
    left: new Left(shared), right: new Right(shared), // It belongs to neither.
    chain,
    account: new Account(),
    byName: { [secret('word')]: block(1), [secret('@example.com')]: block(1), [Symbol(secret('-7f3a9'))]: block(1) },
    notes: new WeakMap([[owner, secret('Note')]]),
    pattern: new RegExp(secret('Pattern')),
  };
}
global.app = Object.assign(new App(), build());
setTimeout(() => require('v8').writeHeapSnapshot('owners.heapsnapshot'), 10);
