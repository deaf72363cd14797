package dev.troupe.workflow;

import static dev.troupe.workflow.WorkflowTestBase.DAYS;
import static dev.troupe.workflow.WorkflowTestBase.PATIENCE;
import static dev.troupe.workflow.WorkflowTestBase.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.TestPostgres;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** W1 while runs move between live nodes. */
class MoveTest {
    private static final int RUNS = 40;

    private final TestPostgres postgres = TestPostgres.schema();
    private final ActorSystem first = ActorSystem.create("first");
    private final ActorSystem second = ActorSystem.create("second");

    @AfterEach
    void close() {
        first.close();
        second.close();
        postgres.close();
    }

    private Workflows<String, String> join(ActorSystem system, Workflow<String, String> method) {
        var listen = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        Durable durable =
                Cluster.join(system, Store.postgres(postgres.url()), listen).durable();
        return Workflows.register(durable, "flow", String.class, String.class, method);
    }

    private static List<String> ids() {
        return IntStream.range(0, RUNS).mapToObj(i -> "run-" + i).toList();
    }

    @Test
    void signalsAndResultsFollowRunsWhoseNodeLeaves() {
        Workflow<String, String> method = (flow, input) ->
                input + flow.awaitSignal("go", String.class, DAYS).orElseThrow();
        join(first, method);
        Workflows<String, String> flows = join(second, method);
        try (var callers = Executors.newVirtualThreadPerTaskExecutor()) {
            List<CompletableFuture<String>> results = ids().stream()
                    .map(id -> flows.start(id, id))
                    .map(run -> CompletableFuture.supplyAsync(() -> run.result(PATIENCE), callers))
                    .toList();

            callers.execute(first::close);
            assertThat(ids()).allMatch(id -> flows.get(id).signal("go", "!"));

            assertThat(results.stream().map(CompletableFuture::join))
                    .isEqualTo(ids().stream().map(id -> id + "!").toList());
        }
    }

    @Test
    void anEffectThatLandsOnTheOldNodeAfterItsUndoIsUndoneAgain() {
        Set<String> charged = ConcurrentHashMap.newKeySet();
        var release = new Semaphore(0);
        var ended = new Semaphore(0);
        Workflow<String, String> method = (flow, _) -> {
            flow.run(Step.of("pay", key -> {
                        if (release.getQueueLength() < RUNS) { // the attempts on the first node
                            release.acquireUninterruptibly();
                            charged.add(key);
                            ended.release();
                        }
                    })
                    .undo((key, _) -> charged.remove(key)));
            flow.run(WorkflowTestBase.failing("ship"));
            return "";
        };
        Workflows<String, String> flows = join(first, method);
        ids().forEach(id -> flows.start(id, ""));
        await().until(() -> release.getQueueLength() == RUNS);

        join(second, method);
        await().until(() -> flows.count().get(RunState.FAILED) > 0);
        release.release(100 * RUNS);

        await().until(() ->
                ended.availablePermits() >= RUNS && flows.count().get(RunState.FAILED) == RUNS && charged.isEmpty());
    }
}
