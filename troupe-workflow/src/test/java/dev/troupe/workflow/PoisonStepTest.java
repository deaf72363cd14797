package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** D5, W1: a step, the code after it or an undo that kills the process is set aside, and its neighbours are not. */
class PoisonStepTest extends WorkflowTestBase {
    private static final int MAX_STARTS = 10;

    private static Workflows<String, String> sales(Durable durable, Runnable poison) {
        return Workflows.register(durable, "sale", String.class, String.class, (flow, where) -> {
            flow.run(Step.of("pay", _ -> {
                        if (where.equals("step")) {
                            poison.run();
                        } else if (where.equals("nowhere")) {
                            Thread.sleep(200); // so that it is running at the first deaths
                        }
                    })
                    .undo((_, _) -> {
                        if (where.equals("undo")) {
                            poison.run();
                        }
                    }));
            if (where.equals("method")) {
                poison.run();
            }
            return where.equals("undo") ? Optional.<String>empty().orElseThrow() : "paid";
        });
    }

    /** Takes the store's file and where the poison is. It prints a line if it survives. */
    public static void main(String[] arguments) throws InterruptedException {
        Durable store = Durable.open(ActorSystem.create("victim"), Store.sqlite(Path.of(arguments[0])));
        var started = new CompletableFuture<Void>();
        Workflows<String, String> sales = sales(store, () -> {
            started.join();
            Runtime.getRuntime().halt(3);
        });
        if (sales.count().values().stream().allMatch(count -> count == 0)) {
            sales.start("healthy", "nowhere");
            sales.start("poisoned", arguments[1]);
        }
        started.complete(null);
        Run<String> healthy = sales.get("healthy");
        Run<String> poisoned = sales.get("poisoned");
        while (poisoned.status().state() != RunState.STUCK) {
            Thread.sleep(20);
        }
        System.out.println("survived, " + healthy.result(PATIENCE));
        Runtime.getRuntime().halt(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"step", "method", "undo"})
    @Execution(ExecutionMode.CONCURRENT)
    void theRunIsStuckUntilAnOperatorEndsIt(String where) {
        close();
        List<String> lines = List.of();
        for (int start = 0; start < MAX_STARTS && !lines.contains("survived, paid"); start++) {
            try (var victim =
                    ChildJvm.start(getClass(), directory.resolve("store.db").toString(), where)) {
                victim.awaitExit();
                lines = victim.lines();
            }
        }
        assertThat(lines).contains("survived, paid");
        open();
        Run<String> run = sales(durable, () -> effects.add("poison")).get("poisoned");
        assertThat(run.status().stuck().orElseThrow()).contains("\"pay\"", "set aside");

        assertThat(where.equals("undo") ? run.skipUndo("pay") : run.cancel()).isTrue();

        assertThat(failureOf(run).isCancelled()).isEqualTo(!where.equals("undo"));
        assertThat(effects).isEmpty();
    }
}
