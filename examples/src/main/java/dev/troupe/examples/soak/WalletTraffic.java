package dev.troupe.examples.soak;

import dev.troupe.examples.soak.Wallets.Applied;
import dev.troupe.examples.soak.Wallets.Request;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** Clients that use the {@link Wallets} through nodes of either release, and repeat a request until it is answered. */
final class WalletTraffic implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(150);
    private static final int REQUESTS_PER_NEW_WALLET = 20;
    private static final int WALLETS_IN_USE = 12;
    private static final List<String> ACTIONS = List.of("pay", "top-up", "refund");
    private static final Duration LONGEST_WAIT_FOR_TIMERS = Duration.ofSeconds(30);

    private final Fleet fleet;
    private final Traffic traffic;
    private final Consumer<String> violations;
    private final Random random; // the thread of arrivals only
    private final Map<String, Queue<String>> due = new ConcurrentHashMap<>(); // by wallet
    private final Queue<Request> refunds = new ConcurrentLinkedQueue<>();
    private final Arrivals arrivals;

    WalletTraffic(Fleet fleet, Traffic traffic, Intensity intensity, long seed, Consumer<String> violations) {
        this.fleet = fleet;
        this.traffic = traffic;
        this.violations = violations;
        random = new Random(seed);
        arrivals = new Arrivals("Wallet request", intensity.pause(PAUSE), this::client, violations);
    }

    private Arrivals.Client client(int n) {
        String action = ACTIONS.get(random.nextInt(ACTIONS.size()));
        int node = random.nextInt(Fleet.NODES);
        var request = new Request(
                "wallet-" + (n / REQUESTS_PER_NEW_WALLET + random.nextInt(WALLETS_IN_USE)), action + "-" + n);
        return () -> {
            Queue<String> operations = due.computeIfAbsent(request.wallet(), _ -> new ConcurrentLinkedQueue<>());
            operations.add(request.operation());
            if (action.equals("top-up")) {
                operations.add("bonus " + request.operation());
            } else if (action.equals("refund")) {
                refunds.add(request);
            }
            traffic.post(node, 1, "/wallets/" + action, request, "unused");
        };
    }

    /** Blocks until nearly all clients so far have had their answer. */
    void catchUp() throws InterruptedException {
        arrivals.catchUp();
    }

    /** Takes no more clients, and then checks that every request has had its effect once, whichever release got it (C5). */
    void finish() throws IOException, InterruptedException {
        arrivals.finish();
        for (Request refund : refunds) {
            if (!post("await-refund", refund).equals(List.of(refund.operation()))) {
                violations.accept(refund + " ended with another run's result");
            }
        }
        long start = System.nanoTime();
        for (var wallet : due.entrySet()) {
            var read = new Request(wallet.getKey(), "read");
            List<String> expected = sorted(wallet.getValue());
            List<String> found = sorted(post("read", read));
            while (found.size() < expected.size() && System.nanoTime() - start < LONGEST_WAIT_FOR_TIMERS.toNanos()) {
                Thread.sleep(PAUSE);
                found = sorted(post("read", read));
            }
            if (!found.equals(expected)) {
                violations.accept(wallet.getKey() + " has applied " + found + ", not " + expected);
            }
        }
        String problem = fleet.node(0).ask("wallets");
        if (!problem.isEmpty()) {
            violations.accept("At the end, " + problem);
        }
    }

    /** It asks the node that still has the older release. */
    private List<String> post(String action, Request request) throws IOException, InterruptedException {
        return traffic.post(0, 0, "/wallets/" + action, request, "unused")
                .as(Applied.class)
                .operations();
    }

    private static List<String> sorted(Collection<String> operations) {
        var copy = new ArrayList<>(operations);
        copy.sort(null);
        return copy;
    }

    int count() {
        return arrivals.count();
    }

    @Override
    public void close() {
        arrivals.close();
    }
}
