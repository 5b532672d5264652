package orders;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Answers requests until the heap is full. Each one registers a watcher of prices, and none is ever removed. */
public class Service {
    static final Map<Integer, Product> PRODUCTS = new HashMap<>();
    static final List<PriceWatcher> WATCHERS = new ArrayList<>();

    public static void main(String[] args) {
        for (int id = 0; id < 1000; id++) PRODUCTS.put(id, new Product());
        for (int request = 0; ; request++) handle(request);
    }

    static void handle(int request) {
        byte[] page = render(PRODUCTS.get(request % 1000));
        WATCHERS.add(new PriceWatcher(page.length));
    }

    static byte[] render(Product product) {
        return new byte[20 * product.description.length];
    }
}

class Product {
    final byte[] description = new byte[2000];
}

class PriceWatcher {
    final long[] history = new long[1000];

    PriceWatcher(long first) {
        history[0] = first;
    }
}
