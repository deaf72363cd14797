package dev.troupe.testkit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.AskException;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.StoreException;
import dev.troupe.testkit.SimulatedCluster;
import dev.troupe.testkit.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;

/** One caller of the ledgers. Each request is a few messages from one thread of one node, and is repeated after a fault. */
final class LedgerClient {
    static final List<String> LEDGERS = List.of("a", "b", "c", "d");

    /** What one start of a node gives its callers. */
    interface Node {
        DurableEntities<Ledger.Message> ledgers();
    }

    private final Simulation simulation;
    private final String name;
    private final SimulatedCluster<? extends Node> cluster;
    private final LedgerHistory history;
    private final RandomGenerator random;
    private final List<String> poisons = new ArrayList<>();
    private int operations;

    LedgerClient(
            Simulation simulation,
            String name,
            SimulatedCluster<? extends Node> cluster,
            LedgerHistory history,
            RandomGenerator random) {
        this.simulation = simulation;
        this.name = name;
        this.cluster = cluster;
        this.history = history;
        this.random = random;
    }

    List<String> poisons() {
        return poisons;
    }

    void request() {
        String ledger = LEDGERS.get(random.nextInt(LEDGERS.size()));
        switch (random.nextInt(8)) {
            case 0, 1, 2 -> tellThenAsk(ledger);
            case 3, 4 -> askWithoutWaiting(ledger);
            case 5, 6 -> transfer(ledger, LEDGERS.get(random.nextInt(LEDGERS.size())));
            default -> poison(ledger);
        }
        read(ledger); // only a read shows a stale owner, whose next write would collide and make it load again
    }

    private String next() {
        return name + "-" + ++operations;
    }

    private void tellThenAsk(String ledger) {
        List<String> sent = List.of(next(), next(), next());
        List<String> log = cluster.call(app -> {
            tell(app.ledgers().get(ledger), sent.get(0), new Ledger.Note(sent.get(0)));
            tell(app.ledgers().get(ledger), sent.get(1), new Ledger.Note(sent.get(1)));
            return app.ledgers()
                    .get(ledger)
                    .withId(sent.get(2))
                    .<List<String>>ask(reply -> new Ledger.Apply(sent.get(2), reply));
        });
        assertThat(history.answered(ledger, log))
                .as("G2: an ask follows its sender's stored tells")
                .containsSubsequence(sent);
        sent.forEach(operation -> history.require(ledger, operation));
    }

    private static void tell(DurablePid<Ledger.Message> ledger, String id, Ledger.Message message) {
        if (!ledger.withId(id).tell(message)) {
            throw new StoreException("The tell was not stored");
        }
    }

    /** These have no ids, so each attempt sends new operations, and only what an attempt is told says whether they count. */
    private void askWithoutWaiting(String ledger) {
        boolean thenTell = random.nextInt(4) == 0;
        cluster.run(app -> {
            List<String> sent = List.of(next(), next(), next(), next());
            sent.forEach(history::allow);
            history.requireOrder(ledger, sent);
            var answers = new ArrayList<CompletableFuture<List<String>>>();
            for (String operation : sent.subList(0, 3)) {
                answers.add(app.ledgers()
                        .get(ledger)
                        .askAsync(reply -> new Ledger.Apply(operation, reply), Duration.ofSeconds(30)));
            }
            if (thenTell && app.ledgers().get(ledger).tell(new Ledger.Note(sent.getLast()))) {
                history.require(ledger, sent.getLast());
            }
            awaitAll(answers);
            for (int i = 0; i < answers.size(); i++) {
                if (!answers.get(i).isCompletedExceptionally()) {
                    history.answered(ledger, answers.get(i).resultNow());
                    history.require(ledger, sent.get(i));
                } else if (!((AskException) answers.get(i).exceptionNow()).mayHaveRun()) {
                    history.forbid(sent.get(i));
                }
            }
            answers.forEach(CompletableFuture::join);
        });
    }

    /** Waits in virtual time, which the simulation sees at once where it would take a while to notice a join. */
    private void awaitAll(List<? extends CompletableFuture<?>> futures) {
        for (long millis = 2;
                !futures.stream().allMatch(CompletableFuture::isDone);
                millis = Math.min(2 * millis, 500)) {
            try {
                simulation.sleep(Duration.ofMillis(millis));
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private void transfer(String from, String to) {
        String operation = next();
        history.answered(
                from,
                cluster.call(app -> app.ledgers()
                        .get(from)
                        .withId(operation)
                        .ask(reply -> new Ledger.Transfer(operation, to, reply))));
        history.requireTransfer(operation, from, to);
    }

    private void read(String ledger) {
        int seen = history.longestSeen(ledger);
        List<String> log = cluster.call(app -> app.ledgers().get(ledger).ask(Ledger.Read::new));
        assertThat(history.answered(ledger, log))
                .as("C2: no former owner answers")
                .hasSizeGreaterThanOrEqualTo(seen);
    }

    private void poison(String ledger) {
        String operation = next();
        cluster.run(app -> tell(app.ledgers().get(ledger), operation, new Ledger.Poison(operation)));
        poisons.add(operation);
    }
}
