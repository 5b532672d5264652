class Basket {
  items: number[];
  constructor(size: number) { this.items = new Array(size).fill(1.5); }
}
const baskets: Basket[] = [];
export function openBasket(size: number) {
  baskets.push(new Basket(size));
}
export const fillShop = (count: number) => {
  for (let i = 0; i < count; i++) openBasket(20000 + i);
};
fillShop(40);
(globalThis as any).kept = baskets;
