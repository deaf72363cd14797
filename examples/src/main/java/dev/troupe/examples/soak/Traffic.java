package dev.troupe.examples.soak;

import dev.troupe.examples.web.JsonClient;
import java.io.IOException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Sends requests to the fleet, and repeats each until it has a definite answer. Thread-safe. */
final class Traffic {
    static final Duration PATIENCE = Duration.ofMinutes(3);

    /** Longer than a request is repeated, and short enough for the table of ids to level off. */
    static final Duration IDS_NEEDED = PATIENCE.plusSeconds(30);

    private static final Duration PAUSE = Duration.ofMillis(250);
    private static final Set<Integer> DEFINITE = Set.of(200, 201, 202, 409);

    private final Fleet fleet;
    private final Consumer<String> violations;
    private final AtomicInteger repeats = new AtomicInteger();
    private volatile boolean mustSucceed;

    Traffic(Fleet fleet, Consumer<String> violations) {
        this.fleet = fleet;
        this.violations = violations;
    }

    /** While this is set, an attempt that fails is a violation, unless its node is being shut down (C3, C5). */
    void mustSucceed(boolean must) {
        mustSucceed = must;
    }

    /** Posts until the answer is definite, moving on by {@code step} nodes each time. A node must end each call itself, within a minute. */
    JsonClient.Response post(int firstNode, int step, String path, Object body, String key)
            throws IOException, InterruptedException {
        long start = System.nanoTime();
        for (int attempt = firstNode; ; attempt += step) {
            Fleet.Node node = fleet.node(attempt % Fleet.NODES);
            boolean mayFail = !mustSucceed;
            String trouble;
            try {
                var response = node.api().post(path, body, "Idempotency-Key", key);
                if (DEFINITE.contains(response.status())) {
                    return response;
                } else if (response.status() != 503) {
                    throw new IllegalStateException(node.name() + " answered " + response);
                } else if (!mayFail && mustSucceed && !node.leaving().get()) {
                    violations.accept(path + " of " + body + " failed on " + node.name()
                            + " while a release was rolled out: " + response.body());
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

    int repeats() {
        return repeats.get();
    }
}
