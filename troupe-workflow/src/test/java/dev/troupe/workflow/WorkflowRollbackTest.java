package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.durable.records.Skippable;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** C5: whether the previous release could read what the next one would write into its runs. */
@SuppressWarnings("SameNameButDifferent") // each release has its own records
class WorkflowRollbackTest extends WorkflowTestBase {
    interface Running {
        record Order(String id) {}

        record Quote(int cents) {}

        record Approval(String by) {}

        record Receipt(String text) {}
    }

    interface Safe {
        record Order(String id, @Skippable String note) {}

        record Receipt(String text, String currency) {}
    }

    interface Unsafe {
        record Order(String id, String currency) {}

        record Quote(int cents, String currency) {}

        record Approval(String by, String role) {}

        record Receipt(long text) {}
    }

    private int releases;

    private static <I, Q, O> Workflow<I, O> method(Class<Q> quote, Class<?> approval, boolean branches) {
        return (flow, _) -> {
            flow.run(Step.of("quote", quote, _ -> quote.cast(new Running.Quote(5))));
            if (branches && flow.changed("screen first")) {
                flow.run(Step.of("screen", _ -> {}));
            }
            flow.awaitSignal("approval", approval, DAYS);
            return null;
        };
    }

    private <I, O> List<String> verifyRollback(Class<I> input, Class<O> result, Workflow<I, O> method) {
        try (var release = ActorSystem.create("release")) {
            Durable scratch = Durable.open(release, Store.sqlite(directory.resolve(releases++ + ".db")));
            return Durable.verifyRollback(
                    store(),
                    Workflows.register(scratch, "flow", input, result, method).type());
        }
    }

    @Test
    void aRepeatedStartThatOnlyTheNewerReleaseCanCompareWaitsForItAndIsNotRefused() {
        Workflows.register(durable, "flow", Unsafe.Order.class, String.class, (_, order) -> order.id())
                .start("run", new Unsafe.Order("a", "EUR"))
                .result(PATIENCE);
        close();
        system = ActorSystem.builder("older").askTimeout(Duration.ofSeconds(1)).build();
        durable = Durable.open(system, store());
        var older = Workflows.register(durable, "flow", Running.Order.class, String.class, (_, order) -> order.id());

        assertThatThrownBy(() -> older.start("run", new Running.Order("a"))).isInstanceOf(AskException.class);
    }

    @Test
    void namesEachChangeToAnInputAResultASignalOrABranch() {
        Workflow<Running.Order, Running.Receipt> running = method(Running.Quote.class, Running.Approval.class, false);
        var run = Workflows.register(durable, "flow", Running.Order.class, Running.Receipt.class, running)
                .start("ended", new Running.Order("o"));
        run.signal("approval", new Running.Approval("ann"));
        run.result(PATIENCE);
        register("another", (_, input) -> input); // a new type has the outlines stored now, not in a few seconds

        await().untilAsserted(() -> assertThat(verifyRollback(
                        Safe.Order.class,
                        Safe.Receipt.class,
                        method(Running.Quote.class, Running.Approval.class, false)))
                .isEmpty());
        assertThat(verifyRollback(
                        Unsafe.Order.class,
                        Unsafe.Receipt.class,
                        method(Unsafe.Quote.class, Unsafe.Approval.class, true)))
                .containsExactlyInAnyOrder(
                        "flow: Order.currency is a new field that is not @Skippable",
                        "flow: Quote.currency is a new field that is not @Skippable",
                        "flow: Approval.role is a new field that is not @Skippable",
                        "flow: Receipt.text has changed from String to long",
                        "flow: the branch \"screen first\" has not been used by an earlier release");
    }
}
