"""A pricing API on Flask, driven through its test client. Rendered brochures are cached."""

import functools
import sys
import time

from flask import Flask, jsonify, request

FIXED = sys.argv[1] == "fixed"
app = Flask(__name__)


class TariffSheet:  # LEAK
    def __init__(self, customer):
        self.customer = customer
        self.tariff_rows = [f"{customer} zone {zone} " * 24 for zone in range(40)]  # LEAK

    def work_out(self, zone):
        return len(self.tariff_rows[zone % 40]) % 17

    @functools.lru_cache(maxsize=None)  # LEAK
    def zone_discount(self, zone):  # LEAK
        return self.work_out(zone)


@functools.lru_cache(maxsize=280)
def brochure(edition):
    paragraphs = [f"<p>Edition {edition}, page {page}. " + "Fine print. " * 160 for page in range(40)]
    return "\n".join(paragraphs).replace("Fine", "Tiny")


@app.post("/price/<int:zone>")
def price(zone):
    order = request.get_json()
    sheet = TariffSheet(order["customer"])  # LEAK
    discount = sheet.work_out(zone) if FIXED else sheet.zone_discount(zone)  # LEAK
    return jsonify(cents=order["cents"] - discount, brochure=len(brochure(order["cents"])))


def visit(client, n):
    response = client.post(f"/price/{n % 40}", json={"customer": f"customer-{n:06}", "cents": 1000 + n})
    return response.get_json()["cents"]


def main():
    client = app.test_client()
    total = sum(visit(client, n) for n in range(160))  # warm up
    for batch in range(200):
        total += sum(visit(client, 160 + batch * 6 + i) for i in range(6))
        time.sleep(0.042)
    print(total, "cents,", brochure.cache_info().currsize, "brochures")


if __name__ == "__main__":
    main()
