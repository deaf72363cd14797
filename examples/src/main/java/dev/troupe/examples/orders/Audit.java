package dev.troupe.examples.orders;

import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.Recorded;
import dev.troupe.examples.orders.Order.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * Checks, order by order, that a confirmed one has had each of its effects exactly once, and any other none. It reads the
 * stored events, so it works from any node. The shop should take no new orders meanwhile.
 */
public final class Audit {
    /** A sum that was found, beside what the confirmed orders call for. */
    public record Total(String what, long found, long expected) {}

    private static final int PAGE = 1000;

    private final Shop shop;
    private final Map<String, Order> orders = new HashMap<>();
    private final List<Total> totals = new ArrayList<>();
    private final List<String> violations = new ArrayList<>();

    private Audit(Shop shop) {
        this.shop = shop;
    }

    /**
     * Blocks until the shop has come to rest, for the given time at most, and audits it.
     *
     * @param accepted the ids of orders whose placing was acknowledged
     * @param ledger what the payment service has kept of each order, in cents
     */
    public static Audit of(
            Shop shop, Collection<String> accepted, Supplier<Map<String, Long>> ledger, Duration patience)
            throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        var audit = new Audit(shop);
        audit.settle(deadline, audit::checkRuns);
        forEachId(shop.orders, id -> forEachEvent(shop.orders, id, Order.class, order -> audit.orders.put(id, order)));
        long present = accepted.stream().filter(audit.orders::containsKey).count();
        audit.add(new Total("accepted orders exist", present, accepted.size()));
        audit.add(
                new Total("orders have ended", audit.orders.size() - audit.count(Status.PENDING), audit.orders.size()));
        audit.checkSupply(
                "units taken from stock", shop.stock(), order -> order.cart().quantity());
        audit.checkSupply("coupons used", shop.coupons(), order -> order.cart().coupon() == null ? 0 : 1);
        audit.compare("cents kept by the payment service", ledger.get(), Order::cents);
        audit.settle(deadline, audit::checkNotices); // these two follow an order's end
        audit.settle(deadline, audit::checkLists);
        return audit;
    }

    /** Returns what is wrong, which should be nothing. */
    public List<String> violations() {
        return List.copyOf(violations);
    }

    /** Returns the sums. */
    public List<Total> totals() {
        return List.copyOf(totals);
    }

    /** Returns how many orders have a status. */
    public long count(Status status) {
        return orders.values().stream()
                .filter(order -> order.status() == status)
                .count();
    }

    private void settle(long deadline, Runnable check) throws InterruptedException {
        int knownViolations = violations.size();
        int knownTotals = totals.size();
        for (check.run(); violations.size() > knownViolations && System.nanoTime() < deadline; check.run()) {
            violations.subList(knownViolations, violations.size()).clear();
            totals.subList(knownTotals, totals.size()).clear();
            Thread.sleep(100);
        }
    }

    private void checkRuns() {
        shop.checkouts().count().forEach((state, runs) -> {
            if (!state.isEnded() && runs > 0) {
                violations.add(runs + " checkouts are still " + state);
            }
        });
    }

    private void checkSupply(String what, DurableEntities<Supply.Message> supplies, ToLongFunction<Order> due) {
        var taken = new HashMap<String, Long>();
        forEachId(supplies, id -> {
            long[] left = {0};
            forEachEvent(supplies, id, Supply.Event.class, event -> {
                switch (event) {
                    case Supply.Added added -> left[0] += added.count();
                    case Supply.Taken(var order, int count) -> {
                        taken.merge(order, (long) count, Long::sum);
                        left[0] -= count;
                        if (left[0] < 0) {
                            violations.add(id + " was oversold to " + order);
                        }
                    }
                }
            });
            Supply.Level level = supplies.get(id).ask(Supply.Read::new);
            if (level.count() != left[0]) {
                violations.add(id + " has " + level.count() + " left, and its events say " + left[0]);
            }
        });
        compare(what, taken, due);
    }

    private void checkNotices() {
        var shipped = new HashMap<String, Long>();
        forEachId(
                shop.warehouse,
                sku -> forEachEvent(
                        shop.warehouse,
                        sku,
                        Warehouse.Notice.class,
                        notice -> shipped.merge(notice.order(), (long) notice.quantity(), Long::sum)));
        compare("units on shipping notices", shipped, order -> order.cart().quantity());
    }

    private void checkLists() {
        var due = new HashMap<String, OrderList.Latest>();
        for (Order order : orders.values()) {
            due.merge(order.cart().customer(), new OrderList.Latest(List.of(order)), (list, _) -> list.with(order));
        }
        long exact = due.entrySet().stream()
                .filter(list ->
                        shop.ordersOf(list.getKey()).equals(list.getValue().orders()))
                .count();
        add(new Total("customers' lists match their orders", exact, due.size()));
    }

    private void compare(String what, Map<String, Long> found, ToLongFunction<Order> ifConfirmed) {
        long expected = 0;
        for (Order order : orders.values()) {
            long due = order.status() == Status.CONFIRMED ? ifConfirmed.applyAsLong(order) : 0;
            long has = found.getOrDefault(order.id(), 0L);
            if (has != due) {
                violations.add(order + " has " + has + " " + what + ", not " + due);
            }
            expected += due;
        }
        add(new Total(what, found.values().stream().mapToLong(Long::longValue).sum(), expected));
    }

    private void add(Total total) {
        totals.add(total);
        if (total.found() != total.expected()) {
            violations.add(total.found() + " of " + total.expected() + " " + total.what());
        }
    }

    private static void forEachId(DurableEntities<?> entities, Consumer<String> action) {
        for (var page = entities.ids("", PAGE); !page.isEmpty(); page = entities.ids(page.getLast(), PAGE)) {
            page.forEach(action);
        }
    }

    private static <E> void forEachEvent(DurableEntities<?> entities, String id, Class<E> type, Consumer<E> action) {
        for (long seq = 0; ; seq += PAGE) {
            List<Recorded<E>> page = entities.history(id, type, seq, PAGE);
            page.forEach(recorded -> action.accept(recorded.event()));
            if (page.size() < PAGE) {
                return;
            }
        }
    }
}
