#include <algorithm>
#include <iostream>
#include <string>
#include <unordered_map>
#include <vector>

struct Item {
    std::string name;
    int price;
};

static std::vector<Item> make_order(long number) {
    std::vector<Item> items;
    for (int i = 0; i < 50; i++) items.push_back({"item-" + std::to_string((number * 31 + i * 7919) % 100003), i});
    std::sort(items.begin(), items.end(), [](const Item& a, const Item& b) { return a.name < b.name; });
    return items;
}

int main(int, char** arguments) {
    std::unordered_map<long, std::vector<Item>> cache;
    long total = 0;
    for (long number = 0, count = std::stol(arguments[1]) * 1000; number < count; number++) {
        auto order = make_order(number);
        total += order[0].price;
        if (number < 16000) cache[number] = std::move(order);
        else if (number % 10 == 0) cache[number / 10 % 16000] = std::move(order);
    }
    std::cout << total + cache.size() << '\n';
}
