package dev.troupe.examples.orders;

import dev.troupe.AskException;
import dev.troupe.durable.DurableEntities;
import dev.troupe.examples.orders.Order.Status;
import dev.troupe.examples.web.LocalServer;
import dev.troupe.workflow.Run;
import dev.troupe.workflow.WorkflowFailedException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.ConflictResponse;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import io.javalin.http.UnprocessableContentResponse;
import java.time.Duration;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The HTTP API. */
final class ShopApi {
    private static final Duration ANSWER_WITHIN = Duration.ofSeconds(1);

    record View(
            String id, Status status, long cents, @Nullable String reason) {}

    private final Shop shop;

    ShopApi(Shop shop) {
        this.shop = shop;
    }

    void addTo(RoutesConfig routes) {
        routes.post("/orders", this::place);
        routes.get("/orders/{id}", http -> http.json(view(http.pathParam("id"))));
        routes.post("/orders/{id}/approval", this::approve);
        routes.get("/customers/{id}/orders", http -> http.json(shop.ordersOf(http.pathParam("id"))));
        routes.get("/reports", http -> http.json(shop.reports()));
        routes.post("/reports", http -> http.status(201).json(shop.reportNow()));
        addSupply(routes, "/stock/{id}", shop.stock());
        addSupply(routes, "/coupons/{id}", shop.coupons());
    }

    private void place(Context http) {
        String key = keyOf(http);
        Cart cart = LocalServer.body(http, Cart.class);
        Run<Order> run;
        try {
            run = shop.place(key, cart);
        } catch (IllegalArgumentException _) {
            throw new UnprocessableContentResponse("This Idempotency-Key was used for another order");
        }
        http.header("Location", "/orders/" + run.id());
        try {
            Order order = run.result(ANSWER_WITHIN);
            http.status(201).json(new View(order.id(), order.status(), order.cents(), null));
        } catch (WorkflowFailedException e) {
            http.status(409).json(new View(run.id(), Status.CANCELLED, 0, e.reason()));
        } catch (AskException _) { // the run is stored, and goes on
            http.status(202).json(new View(run.id(), Status.PENDING, 0, null));
        }
    }

    private void approve(Context http) {
        if (!shop.approve(http.pathParam("id"))) {
            throw new ConflictResponse(
                    "The order is " + view(http.pathParam("id")).status());
        }
        http.status(202).json(view(http.pathParam("id")));
    }

    private View view(String id) {
        Optional<Order> order = shop.order(id);
        String reason = null;
        try {
            reason = shop.checkouts().get(id).status().failure().orElse(null);
        } catch (NoSuchElementException _) { // an order outlives the record of its run
            if (order.isEmpty()) {
                throw new NotFoundResponse("There is no such order");
            }
        }
        return new View(
                id,
                order.map(Order::status).orElse(Status.PENDING),
                order.map(Order::cents).orElse(0L),
                reason);
    }

    private static void addSupply(RoutesConfig routes, String path, DurableEntities<Supply.Message> supplies) {
        routes.get(path, http -> http.json(supplies.get(http.pathParam("id")).<Supply.Level>ask(Supply.Read::new)));
        routes.post(path, http -> {
            Supply.Level more = LocalServer.body(http, Supply.Level.class);
            http.json(supplies.get(http.pathParam("id"))
                    .withId(keyOf(http))
                    .<Supply.Level>ask(reply -> new Supply.Add(more, reply)));
        });
    }

    private static String keyOf(Context http) {
        String key = http.header("Idempotency-Key");
        if (key == null || key.isBlank()) {
            throw new IllegalArgumentException("Send an Idempotency-Key header, and the same one with every retry");
        }
        return key;
    }
}
