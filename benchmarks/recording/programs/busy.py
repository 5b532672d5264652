import sys
from typing import NamedTuple


class Item(NamedTuple):
    name: str
    price: int


def make_order(number: int) -> list[Item]:
    return sorted(Item(f"item-{(number * 31 + place * 7919) % 100003}", place) for place in range(50))


def main() -> None:
    cache, total = {}, 0
    for number in range(int(sys.argv[1]) * 1000):
        order = make_order(number)
        total += order[0].price
        if number % 10 == 0 or number < 6000:
            cache[number if number < 6000 else number // 10 % 6000] = order
    print(total + len(cache))


main()
