function makeOrder(number) {
  const items = [];
  for (let i = 0; i < 50; i++) items.push({ name: 'item-' + ((number * 31 + i * 7919) % 100003), price: i });
  return items.sort((a, b) => (a.name < b.name ? -1 : 1));
}

const cache = new Map();
let total = 0;
for (let number = 0; number < process.argv[2] * 1000; number++) {
  const order = makeOrder(number);
  total += order[0].price;
  if (number < 10000) cache.set(number, order);
  else if (number % 10 === 0) cache.set((number / 10) % 10000, order);
}
console.log(total + cache.size);
