package dev.troupe.examples.soak;

import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.Projection;
import dev.troupe.examples.web.LocalServer;
import io.javalin.config.RoutesConfig;
import java.time.Duration;
import java.util.List;

/** A small application that exists in two releases, {@link OlderWallets} and {@link NewerWallets}, with one HTTP API. */
interface Wallets {
    /** What a wallet's timer waits, so that some timers outlast the node that set them. */
    Duration BONUS_DELAY = Duration.ofSeconds(3);

    /** The body of a request. The operation is also the id of its message or its run. */
    record Request(String wallet, String operation) {}

    /** The operations that a wallet has applied, in order. */
    record Applied(List<String> operations) {}

    /** Asks the wallet to apply the operation. */
    void pay(Request request);

    /** Tells the wallet to apply the operation, and by a timer the same after "bonus ". Returns whether that is stored. */
    boolean topUp(Request request);

    /** Starts a run that waits for an approval and then has the wallet apply the operation, and sends that approval. */
    void refund(Request request);

    /** Blocks until a refund's run has ended, and returns the operation that its result names. */
    String awaitRefund(Request request, Duration timeout);

    /** Reads a wallet. */
    List<String> read(Request request);

    DurableEntities<?> entities();

    Projection projection();

    default void addRoutes(RoutesConfig routes) {
        routes.post("/wallets/{action}", http -> {
            Request request = LocalServer.body(http, Request.class);
            http.json(true);
            switch (http.pathParam("action")) {
                case "pay" -> pay(request);
                case "top-up" -> http.status(topUp(request) ? 200 : 503);
                case "refund" -> refund(request);
                case "await-refund" -> http.json(new Applied(List.of(awaitRefund(request, Duration.ofSeconds(10)))));
                case "read" -> http.json(new Applied(read(request)));
                default -> throw new IllegalArgumentException("Unknown action");
            }
        });
    }

    /** Returns what is wrong with an application that has come to rest, or an empty text. */
    default String audit() {
        if (!projection().awaitCaughtUp(Duration.ofSeconds(45))) {
            return "the wallets' projection has not caught up: " + projection().status();
        }
        var deadLetters = entities().deadLetters(0, 1);
        return deadLetters.isEmpty() ? "" : "mail to a wallet was given up: " + deadLetters.getFirst();
    }
}
