package dev.troupe.examples.orders;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.Projection;
import dev.troupe.examples.web.LocalServer;
import dev.troupe.workflow.Run;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.Schedule;
import dev.troupe.workflow.Workflows;
import io.javalin.config.RoutesConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Puts the application together, on any {@link Durable}. In a cluster, each node makes one. It ends with the store. */
public final class Shop {
    /**
     * How long things may take.
     *
     * @param stepTimeout one attempt of a step or an undo
     * @param paymentDeadline the customer's approval of a payment that needs one
     */
    public record Settings(Duration stepTimeout, Duration paymentDeadline) {}

    final DurableEntities<OrderDesk.Message> orders;
    final DurableEntities<Warehouse.Notice> warehouse;
    private final DurableEntities<OrderList.Message> lists;
    private final DurableEntities<Supply.Message> stock;
    private final DurableEntities<Supply.Message> coupons;
    private final Projection listing;
    private final Workflows<Cart, Order> checkouts;
    private final Workflows<Instant, NightlyReport.Totals> reports;
    private final Schedule nightly;

    /** Opens the shop. Orders that were under way go on by themselves. */
    public Shop(Durable durable, Payments payments, Settings settings) {
        this(durable, new Effects(durable, payments), settings);
    }

    Shop(Durable durable, Effects effects, Settings settings) {
        orders = durable.entities(OrderDesk.TYPE);
        warehouse = durable.entities(Warehouse.TYPE);
        lists = durable.entities(OrderList.TYPE);
        stock = durable.entities(Supply.STOCK);
        coupons = durable.entities(Supply.COUPON);
        listing = durable.projectOnDisk("orders-by-customer", OrderDesk.TYPE, Order.class, new OrderList.Sorter(lists));
        checkouts = Workflows.register(durable, "checkout", Cart.class, Order.class, new Checkout(effects, settings));
        reports = Workflows.register(
                durable, "report", Instant.class, NightlyReport.Totals.class, new NightlyReport(checkouts));
        nightly = reports.schedule("nightly", NightlyReport.TIMES, time -> time);
    }

    /** Returns the id of the order that a customer places under a key. */
    public static String idOf(String customer, String key) {
        return UUID.nameUUIDFromBytes((customer + "\n" + key).getBytes(UTF_8)).toString();
    }

    /**
     * Starts a checkout, and blocks until that is stored. The same customer and key give the same one.
     *
     * @throws IllegalArgumentException if they were used for another cart
     */
    public Run<Order> place(String key, Cart cart) {
        return checkouts.start(idOf(cart.customer(), key), cart);
    }

    /** Passes on the customer's approval of a payment. Returns false if the order is unknown or has ended. */
    public boolean approve(String order) {
        return checkouts.get(order).signal(Checkout.APPROVAL, new Checkout.Approval(), Checkout.APPROVAL);
    }

    /** Returns an order, once the first step of its checkout has run. */
    public Optional<Order> order(String id) {
        return orders.get(id).ask(OrderDesk.Read::new);
    }

    /** Returns a customer's latest hundred orders, newest first. It is a read model, and so may lag by a moment. */
    public List<Order> ordersOf(String customer) {
        return lists.get(customer).<OrderList.Latest>ask(OrderList.Read::new).orders();
    }

    /** Returns the latest thirty reports, newest first. */
    List<NightlyReport.Totals> reports() {
        return reports.list(RunState.COMPLETED, 30).stream()
                .map(run -> reports.get(run.id()).result(Duration.ZERO))
                .toList();
    }

    /** Makes a report now, and blocks for it. */
    NightlyReport.Totals reportNow() {
        return reports.get(nightly.trigger().id()).result(Duration.ofMinutes(1));
    }

    /** Returns the products. */
    public DurableEntities<Supply.Message> stock() {
        return stock;
    }

    /** Returns the coupons. */
    public DurableEntities<Supply.Message> coupons() {
        return coupons;
    }

    /** Returns the checkouts, by order id. */
    public Workflows<Cart, Order> checkouts() {
        return checkouts;
    }

    /** Returns the projection behind {@link #ordersOf}. */
    public Projection listing() {
        return listing;
    }

    /** Starts the HTTP API. */
    public LocalServer serve(int port) {
        return new LocalServer(port, this::addRoutes);
    }

    /** Adds the HTTP API to a server that has other routes too. */
    public void addRoutes(RoutesConfig routes) {
        new ShopApi(this).addTo(routes);
    }
}
