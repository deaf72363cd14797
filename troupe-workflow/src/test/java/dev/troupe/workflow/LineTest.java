package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.core.spi.SystemRuntime;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** D9, W4: a step that waits in line has not begun, and holds neither a thread nor its run. */
class LineTest extends WorkflowTestBase {
    private final Semaphore release = new Semaphore(0);

    private Workflows<String, String> oneAtATime() {
        return register(WorkflowSettings.defaults().maxConcurrentSteps(1), (flow, _) -> {
            String id = flow.id();
            return flow.run(Step.of("work", String.class, _ -> {
                        release.acquire();
                        effects.add(id);
                        return id;
                    })
                    .undo((_, _) -> effects.add("undo " + id)));
        });
    }

    @Test
    void runsInLineLeaveMemoryThoughCallersWaitAndAreServedInOrder() {
        Workflows<String, String> flows = oneAtATime();
        List<String> ids = IntStream.range(0, 20).mapToObj(i -> "run-" + i).toList();
        flows.start(ids.getFirst(), "");
        await().until(release::hasQueuedThreads);
        ids.forEach(id -> flows.start(id, ""));
        try (var callers = Executors.newVirtualThreadPerTaskExecutor()) {
            List<CompletableFuture<String>> results = ids.stream()
                    .map(id -> CompletableFuture.supplyAsync(() -> flows.get(id).result(PATIENCE), callers))
                    .toList();

            await().until(() -> runsInMemory() == 1);
            release.release(ids.size());

            assertThat(results.stream().map(CompletableFuture::join)).isEqualTo(ids);
        }
        assertThat(effects).isEqualTo(ids);
        assertThat(flows.get(ids.getLast()).status().steps().getFirst().attemptCount())
                .isOne();
    }

    private int runsInMemory() {
        var count = new AtomicInteger();
        SystemRuntime.of(system).visit(actor -> {
            count.addAndGet(actor.path().contains("/run-") ? 1 : 0);
            return true;
        });
        return count.get();
    }

    /** W1. */
    @Test
    void afterARestartAStepInLineIsStillKnownNotToHaveBegun() {
        Workflows<String, String> before = oneAtATime();
        before.start("running", "");
        await().until(release::hasQueuedThreads);
        before.start("cancelled", "");
        before.start("waiting", "");
        restart();
        Workflows<String, String> flows = oneAtATime();

        flows.get("cancelled").cancel();
        release.release(9);

        assertThat(failureOf(flows.get("cancelled")).isCancelled()).isTrue();
        assertThat(flows.get("waiting").result(PATIENCE)).isEqualTo("waiting");
        assertThat(flows.get("running").result(PATIENCE)).isEqualTo("running");
        assertThat(effects).containsExactlyInAnyOrder("running", "waiting");
    }
}
