package dev.troupe.workflow;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.Store;
import dev.troupe.workflow.Purses.Credit;
import dev.troupe.workflow.Purses.Debit;
import dev.troupe.workflow.Purses.Move;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * Wrote the stores {@code format-1/in-flight-*.sql}, compiled against Troupe 0.1.0. It leaves a run at each point where an
 * upgrade could make a message take effect twice, and halts. Each run debits the purse of its own id by 500.
 */
final class InFlightRuns {
    static final Duration CENTURY = Duration.ofDays(100 * 365);

    /** These have sent their step's message or their undo's, and have not recorded that. */
    private static final List<String> HANGING = List.of("debiting", "reversing", "switching", "moving-back");

    /** These wait for a signal. */
    private static final List<String> WAITING = List.of("waiting", "guarded", "parent", "moved");

    private static final CountDownLatch HUNG = new CountDownLatch(HANGING.size());

    private InFlightRuns() {}

    /** Takes a JDBC URL of PostgreSQL, or the file of SQLite. */
    public static void main(String[] arguments) throws InterruptedException {
        Store store =
                arguments[0].startsWith("jdbc:") ? Store.postgres(arguments[0]) : Store.sqlite(Path.of(arguments[0]));
        Durable durable = Durable.open(ActorSystem.create("old"), store, Duration.ofMillis(500));
        Purses purses = Purses.on(durable);
        Workflows<String, String> parts = Workflows.register(
                durable, "part", String.class, String.class, (flow, id) -> "" + flow.run(debit(purses.get(id), id)));
        Workflows<String, String> sales =
                Workflows.register(durable, "sale", String.class, String.class, (flow, id) -> {
                    if (id.equals("guarded")) {
                        flow.changed("discount");
                    }
                    if (id.equals("parent")) {
                        flow.child("part", parts, id).join();
                    } else if (id.startsWith("mov")) {
                        flow.run(move(purses.get(id), id));
                    } else {
                        flow.run(debit(purses.get(id), id));
                    }
                    return flow.awaitSignal("go", String.class, HANGING.contains(id) ? Duration.ZERO : CENTURY)
                            .orElseThrow();
                });
        HANGING.forEach(id -> sales.start(id, id));
        WAITING.forEach(id -> sales.start(id, id));
        HUNG.await();
        while (!WAITING.stream()
                .allMatch(id -> sales.get(id).status().steps().getLast().name().equals("go"))) {
            Thread.sleep(10);
        }
        Runtime.getRuntime().halt(0);
    }

    /** The undo repeats the step's message, and then reverses it. */
    private static Step<Boolean> debit(DurablePid<Purses.Message> purse, String id) {
        return Step.of("debit", Boolean.class, key -> {
                    boolean debited = purse.withId(key).ask(paid -> new Debit(500, paid));
                    hangIf(id.equals("debiting"));
                    return debited;
                })
                .undo((key, _) -> {
                    if (purse.withId(key).<Boolean>ask(paid -> new Debit(500, paid))) {
                        purse.withId(key).call(done -> new Credit(500, done));
                    }
                    hangIf(true);
                });
    }

    /** The undo sends the step's record with other content, under the step's key. */
    private static Step<Void> move(DurablePid<Purses.Message> purse, String id) {
        return Step.call("move", purse, done -> new Move(-500, done)).undo((key, _) -> {
            purse.withId(key).call(done -> new Move(500, done));
            hangIf(id.equals("moving-back"));
        });
    }

    private static void hangIf(boolean hang) throws InterruptedException {
        if (hang) {
            HUNG.countDown();
            new CountDownLatch(1).await();
        }
    }
}
