import java.util.*;

public class Busy {
    record Item(String name, int price) {}

    static List<Item> makeOrder(int number) {
        List<Item> items = new ArrayList<>();
        for (int i = 0; i < 50; i++) items.add(new Item("item-" + (number * 31L + i * 7919L) % 100003, i));
        items.sort(Comparator.comparing(Item::name));
        return items;
    }

    public static void main(String[] arguments) {
        Map<Integer, List<Item>> cache = new HashMap<>();
        long total = 0;
        for (int number = 0, count = Integer.parseInt(arguments[0]) * 1000; number < count; number++) {
            List<Item> order = makeOrder(number);
            total += order.get(0).price();
            if (number % 10 == 0 || number < 10000) cache.put(number < 10000 ? number : number / 10 % 10000, order);
        }
        System.out.println(total + cache.size());
    }
}
