package dev.troupe.examples.orders.demo;

import dev.troupe.durable.DurableEntities;
import dev.troupe.examples.orders.Cart;
import dev.troupe.examples.orders.Order;
import dev.troupe.examples.orders.Shop;
import dev.troupe.examples.orders.Supply;
import dev.troupe.workflow.Run;
import java.util.List;
import java.util.SplittableRandom;

/** An endless, repeatable series of orders, with every way to fail among them. Any of them may be placed again. */
public record Load(long seed) {
    private static final List<String> PRODUCTS = List.of("tea", "coffee", "cocoa", "mate");
    private static final List<String> TROUBLE = List.of("declined", "flaky", "lossy", "silent", "down", "approval");
    private static final int CUSTOMERS = 200;

    /** Fills a shop for about so many orders, so that one product and one coupon run out. Repeating it adds nothing. */
    public void stockUp(Shop shop, int orders) {
        for (int i = 0; i < PRODUCTS.size(); i++) {
            add(shop.stock(), PRODUCTS.get(i), new Supply.Level(3L * orders, 450 + 125 * i));
        }
        add(shop.stock(), "saffron", new Supply.Level(orders / 20, 2999));
        add(shop.coupons(), "WELCOME", new Supply.Level(orders, 100));
        add(shop.coupons(), "RARE", new Supply.Level(orders / 50, 400));
    }

    /** Returns the idempotency key of order {@code n}. */
    public String key(int n) {
        return seed + "-" + n;
    }

    /** Returns what order {@code n} asks for. Nobody approves the payments that need it, so they meet their deadline. */
    public Cart cart(int n) {
        var random = new SplittableRandom(seed * 1_000_003 + n);
        int coupon = random.nextInt(100);
        return new Cart(
                "customer-" + random.nextInt(CUSTOMERS),
                random.nextInt(100) < 5 ? "saffron" : PRODUCTS.get(random.nextInt(PRODUCTS.size())),
                1 + random.nextInt(3),
                coupon < 5 ? "RARE" : coupon < 35 ? "WELCOME" : null,
                random.nextInt(100) < 12 ? TROUBLE.get(random.nextInt(TROUBLE.size())) : "ok");
    }

    /** Places order {@code n}, without HTTP. */
    public Run<Order> place(Shop shop, int n) {
        return shop.place(key(n), cart(n));
    }

    private static void add(DurableEntities<Supply.Message> supplies, String id, Supply.Level more) {
        supplies.get(id).withId("opening " + more).<Supply.Level>ask(reply -> new Supply.Add(more, reply));
    }
}
