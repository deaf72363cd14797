package dev.troupe.workflow;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.troupe.ActorSystem;
import dev.troupe.Backoff;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;

/** The process that {@link KillTest} kills. Its effects are lines in a ledger file, which outlives it. */
final class Shop {
    /** The steps with an effect, in the order in which they start. {@code ship} is in a child workflow. */
    static final List<String> STEPS = List.of("stock", "coupon", "pay", "ship", "confirm");

    private static final Duration LEASE = Duration.ofSeconds(1);

    /** What becomes of an order, and how many steps it starts. */
    enum Fate {
        COMPLETES(5),
        /** The stock step fails while the coupon step is still running. */
        SIBLING_FAILS(2),
        /** The charge goes through, and every response is lost. */
        RESPONSE_LOST(3),
        LAST_STEP_FAILS(5);

        final int steps;

        Fate(int steps) {
            this.steps = steps;
        }
    }

    /** An order, which in a process that halts stops for good at a boundary such as {@code after-undo-pay}. */
    record Order(String id, Fate fate, String boundary) {}

    final Workflows<Order, String> orders;

    private final Workflows<Order, String> shipments;
    private final Path ledger;
    private final boolean halts;

    Shop(Durable durable, Path ledger, boolean halts) {
        this.ledger = ledger;
        this.halts = halts;
        Workflows<Order, String> statuses = Workflows.client(durable, "order", Order.class, String.class);
        shipments = Workflows.register(
                durable,
                "shipment",
                Order.class,
                String.class,
                (flow, order) -> flow.run(step("ship", order, () -> {})));
        orders = Workflows.register(
                durable, "order", Order.class, String.class, (flow, order) -> checkout(flow, order, statuses));
    }

    static Durable open(ActorSystem system, String where, boolean clustered) {
        Store store = where.startsWith("jdbc:") ? Store.postgres(where) : Store.sqlite(Path.of(where));
        return clustered
                ? Cluster.builder(system, store, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                        .lease(LEASE)
                        .join()
                        .durable()
                : Durable.open(system, store, LEASE);
    }

    /** Returns an order for each fate and each side of each step and undo that it comes to. */
    static List<Order> boundaries() {
        var all = new ArrayList<Order>();
        for (Fate fate : Fate.values()) {
            for (String step : STEPS.subList(0, fate.steps)) {
                for (String action : fate == Fate.COMPLETES ? List.of("do") : List.of("do", "undo")) {
                    for (String side : List.of("before", "after")) {
                        String boundary = side + "-" + action + "-" + step;
                        all.add(new Order(fate + "." + boundary, fate, boundary));
                    }
                }
            }
        }
        return all;
    }

    /** Takes the store, whether it is a cluster's, the ledger, and {@code boundaries} or a seed. */
    public static void main(String[] arguments) throws InterruptedException {
        boolean halts = arguments[3].equals("boundaries");
        Durable durable = open(ActorSystem.create("shop"), arguments[0], Boolean.parseBoolean(arguments[1]));
        var shop = new Shop(durable, Path.of(arguments[2]), halts);
        if (halts) {
            boundaries().forEach(order -> shop.orders.start(order.id(), order));
        } else {
            var random = new Random(Long.parseLong(arguments[3]));
            for (int i = 0; i < 1000; i++) {
                Fate fate = Fate.values()[random.nextInt(Fate.values().length)];
                var order = new Order(fate + "." + arguments[3] + "." + i, fate, "");
                shop.orders.start(order.id(), order);
                System.out.println("started " + order.id());
            }
        }
        new CountDownLatch(1).await();
    }

    private String checkout(WorkflowContext flow, Order order, Workflows<Order, String> statuses) {
        Fork<String> stock = flow.fork(step("stock", order, () -> failIf(order, Fate.SIBLING_FAILS)));
        Fork<String> coupon = flow.fork(step("coupon", order, () -> {
            while (order.fate() == Fate.SIBLING_FAILS
                    && statuses.get(order.id()).status().state() != RunState.COMPENSATING) {
                Thread.sleep(20);
            }
        }));
        String held = stock.join() + coupon.join();
        String paid = flow.run(
                step("pay", order, () -> failIf(order, Fate.RESPONSE_LOST)).retry(2, Backoff.none()));
        flow.sleep("cool-off", Duration.ofMillis(1));
        String shipped = flow.child("shipment", shipments, order).join();
        return held + paid + shipped + flow.run(step("confirm", order, () -> failIf(order, Fate.LAST_STEP_FAILS)));
    }

    private static void failIf(Order order, Fate fate) throws IOException {
        if (order.fate() == fate) {
            throw new IOException("Connection reset");
        }
    }

    private interface Afterwards {
        void run() throws Exception;
    }

    private Step<String> step(String name, Order order, Afterwards afterwards) {
        return Step.of(name, String.class, key -> {
                    effect(order, "do", name, key);
                    afterwards.run();
                    return name + ";";
                })
                .undo((key, _) -> effect(order, "undo", name, key));
    }

    private void effect(Order order, String action, String step, String key) throws IOException, InterruptedException {
        haltAt(order, "before-" + action + "-" + step);
        Files.writeString(ledger, String.join(" ", order.id(), action, step, key) + "\n", CREATE, APPEND);
        haltAt(order, "after-" + action + "-" + step);
    }

    private void haltAt(Order order, String boundary) throws InterruptedException {
        if (halts && order.boundary().equals(boundary)) {
            System.out.println("halted " + order.id());
            new CountDownLatch(1).await();
        }
    }
}
