package dev.troupe.examples.soak;

import dev.troupe.examples.orders.demo.Load;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** The shop's customers. */
final class OrderTraffic implements AutoCloseable {
    static final int PER_SECOND = 25;

    final Arrivals arrivals;

    private final Queue<String> accepted = new ConcurrentLinkedQueue<>();

    OrderTraffic(Traffic traffic, Load load, Intensity intensity, Consumer<String> violations) {
        Duration pause = intensity.pause(Duration.ofSeconds(1).dividedBy(PER_SECOND));
        arrivals = new Arrivals("Order", pause, n -> () -> place(traffic, load, n), violations);
    }

    private void place(Traffic traffic, Load load, int n) throws IOException, InterruptedException {
        var answer = traffic.post(n, 1, "/orders", load.cart(n), load.key(n));
        accepted.add(answer.body().required("id").asString());
    }

    /** Returns the ids of the orders that have had an answer. */
    Collection<String> accepted() {
        return accepted;
    }

    @Override
    public void close() {
        arrivals.close();
    }
}
