package dev.troupe.examples.soak;

import dev.troupe.examples.orders.demo.Load;
import dev.troupe.examples.web.JsonClient;
import java.io.IOException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Customers. They arrive at a steady rate, and repeat a request on the next node until it has a definite answer. */
final class Traffic implements AutoCloseable {
    private static final int MOST_WAITING = 2000;
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Duration PAUSE = Duration.ofMillis(250);
    private static final Set<Integer> DEFINITE = Set.of(200, 201, 202, 409);

    private final Fleet fleet;
    private final Load load;
    private final Consumer<String> violations;
    private final ExecutorService customers = Executors.newVirtualThreadPerTaskExecutor();
    private final Semaphore room = new Semaphore(MOST_WAITING);
    private final Map<Integer, String> accepted = new ConcurrentHashMap<>();
    private final AtomicInteger placed = new AtomicInteger();
    private final AtomicInteger repeats = new AtomicInteger();
    private final Thread arrivals;

    Traffic(Fleet fleet, Load load, int perSecond, Consumer<String> violations) {
        this.fleet = fleet;
        this.load = load;
        this.violations = violations;
        arrivals = Thread.ofPlatform().daemon().start(() -> {
            try {
                while (!customers.isShutdown()) {
                    arrive(1);
                    Thread.sleep(Duration.ofSeconds(1).dividedBy(perSecond));
                }
            } catch (InterruptedException | RejectedExecutionException _) {
                // The run is over.
            }
        });
    }

    /** Lets so many customers arrive at once. */
    void arrive(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            room.acquire();
            int n = placed.getAndIncrement();
            var _ = customers.submit(() -> {
                try {
                    var answer = post(n, 1, "/orders", load.cart(n), load.key(n));
                    accepted.put(n, answer.body().required("id").asString());
                } catch (IOException | RuntimeException e) {
                    violations.accept("Order " + n + " got no answer: " + e);
                } finally {
                    room.release();
                }
                return null;
            });
        }
    }

    /** Posts until the answer is definite, moving on by {@code step} nodes each time. A node must end each call itself, within a minute. */
    JsonClient.Response post(int firstNode, int step, String path, Object body, String key)
            throws IOException, InterruptedException {
        long start = System.nanoTime();
        for (int attempt = firstNode; ; attempt += step) {
            Fleet.Node node = fleet.node(attempt % Fleet.NODES);
            String trouble;
            try {
                var response = node.api().post(path, body, "Idempotency-Key", key);
                if (DEFINITE.contains(response.status())) {
                    return response;
                } else if (response.status() != 503) {
                    throw new IllegalStateException(node.name() + " answered " + response);
                }
                trouble = response.toString();
            } catch (HttpTimeoutException e) {
                throw new IOException("A call to " + node.name() + " never ended", e);
            } catch (IOException | RejectedExecutionException nodeIsGone) {
                trouble = nodeIsGone.toString();
            }
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new IOException("Gave up after " + PATIENCE + "; the last attempt ended with " + trouble);
            }
            repeats.incrementAndGet();
            Thread.sleep(PAUSE);
        }
    }

    /** Blocks until nearly all customers so far have had their answer. */
    void catchUp() throws InterruptedException {
        int nearlyAll = MOST_WAITING - MOST_WAITING / 20;
        long start = System.nanoTime();
        while (room.availablePermits() < nearlyAll && System.nanoTime() - start < PATIENCE.toNanos()) {
            Thread.sleep(PAUSE);
        }
    }

    /** Takes no more customers, and blocks until all have had their answer or have given up. */
    void finish() throws InterruptedException {
        arrivals.interrupt();
        arrivals.join();
        customers.shutdown();
        if (!customers.awaitTermination(2 * PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            violations.accept("Some calls never ended");
        }
    }

    Collection<String> accepted() {
        return accepted.values();
    }

    int placed() {
        return placed.get();
    }

    int repeats() {
        return repeats.get();
    }

    @Override
    public void close() {
        arrivals.interrupt();
        customers.shutdownNow();
    }
}
