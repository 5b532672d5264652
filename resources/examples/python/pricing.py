"""Prices orders, and leaks unless it is given the argument `fixed`. The example was recorded with

heapglass record --interval 1.3s -- python3 pricing.py
"""

import functools
import sys
import time


class Quote:
    def __init__(self, customer, zone):
        self.terms = f"Terms for {customer} in zone {zone}. " * 900
        self.cents = 1000 + zone


class Pricer:
    def __init__(self, customer):
        self.customer = customer

    def work_out(self, zone):
        return Quote(self.customer, zone)

    @functools.cache  # noqa: B019
    def quote(self, zone):
        return self.work_out(zone)


@functools.lru_cache(maxsize=40)
def brochure(edition):
    return f"Edition {edition}. " + "Fine print. " * 10_000


def serve(number, *, is_fixed):
    pricer = Pricer(f"customer-{number}")
    quote = pricer.work_out(number % 40) if is_fixed else pricer.quote(number % 40)
    return quote.cents + len(brochure(number))


def main():
    total = 0
    for number in range(600):
        total += serve(number, is_fixed="fixed" in sys.argv)
        time.sleep(0.01)
    print(total)


main()
