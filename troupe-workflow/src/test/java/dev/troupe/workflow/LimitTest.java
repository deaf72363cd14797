package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.troupe.AskException;
import dev.troupe.Backoff;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Limits on one node (W7). The test kit's simulations have several. */
class LimitTest extends BothStoresTestBase {
    private final Semaphore gate = new Semaphore(0);

    @AfterEach
    void openTheGate() {
        gate.release(1_000_000);
    }

    /** A run's input is its key, and its step waits at the gate unless the key is "free". */
    private Workflows<String, String> gated(Limiter limiter) {
        return register((flow, key) -> {
            String id = flow.id();
            flow.run(Step.of("work", _ -> {
                        effects.add(id);
                        gate.acquire(key.equals("free") ? 0 : 1);
                    })
                    .limit(limiter, key)
                    .interruptOnCancel());
            return id;
        });
    }

    private static List<String> start(Workflows<String, String> flows, String key, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> flows.start(key + i, key).id())
                .toList();
    }

    private static void awaitCounts(Limiter limiter, long running, long waiting) {
        await().untilAsserted(() -> assertThat(limiter.status())
                .extracting(LimitStatus::running, LimitStatus::waiting)
                .containsExactly(running, waiting));
    }

    @Test
    void w7TheLineGoesByArrivalAndOutlastsARestart() {
        Limit limit = Limit.named("one").concurrent(1);
        Limiter limiter = Limiter.register(durable, limit);
        List<String> ids = start(gated(limiter), "k", 12);
        awaitCounts(limiter, 1, 11);
        assertThat(limiter.line(2)).extracting(LimitWaiter::run).containsExactly(Optional.of("k1"), Optional.of("k2"));
        await().until(gate::hasQueuedThreads);

        restart();
        effects.clear();
        gate.release(100);
        Limiter again = Limiter.register(durable, limit);
        Workflows<String, String> flows = gated(again);

        ids.forEach(id -> flows.get(id).result(PATIENCE));
        assertThat(effects).containsSubsequence(ids.subList(1, 12)).containsExactlyInAnyOrderElementsOf(ids);
        awaitCounts(again, 0, 0);
    }

    @Test
    void w7ABusyKeyHoldsUpNobodyElseAndKeepsItsOrder() {
        Limiter limiter =
                Limiter.register(durable, Limit.named("keyed").concurrent(2).concurrentPerKey(1));
        Workflows<String, String> flows = gated(limiter);
        List<String> busy = start(flows, "busy", 80);

        flows.start("other", "free").result(PATIENCE);
        awaitCounts(limiter, 1, 79);
        gate.release(80);

        busy.forEach(id -> flows.get(id).result(PATIENCE));
        assertThat(effects).filteredOn(id -> id.startsWith("busy")).isEqualTo(busy);
    }

    @Test
    void aCancelledOrDeletedRunLeavesTheLineAndNeverRuns() {
        Limiter limiter = Limiter.register(durable, Limit.named("one").concurrent(1));
        Workflows<String, String> flows = gated(limiter);
        start(flows, "k", 4);
        awaitCounts(limiter, 1, 3);

        flows.get("k1").cancel();
        durable.client(flows.type()).delete("k2");
        awaitCounts(limiter, 1, 1);
        flows.get("k0").cancel();
        gate.release(2);

        flows.get("k3").result(PATIENCE);
        assertThat(effects).doesNotContain("k1", "k2");
        awaitCounts(limiter, 0, 0);
    }

    @Test
    void stepsInLineGoOnUnderAReleaseThatRegistersNoLimit() {
        Limiter limiter = Limiter.register(durable, Limit.named("one").concurrent(1));
        start(gated(limiter), "k", 2);
        awaitCounts(limiter, 1, 1);

        restart();
        Workflows<String, String> flows = register((flow, _) -> flow.run(Step.of("work", String.class, _ -> "free")));

        assertThat(flows.get("k1").result(PATIENCE)).isEqualTo("free");
    }

    /** The step in the only place needs the only permit, and fifty steps that need the place are ahead of it in line. */
    @Test
    void w7StepsThatWaitForAPlaceKeepNoPermitFromTheCallThatHoldsThePlace() {
        Limiter limiter = Limiter.register(durable, Limit.named("one").concurrent(1));
        var inLine = new Semaphore(0);
        Workflows<String, String> flows = register(WorkflowSettings.defaults().maxConcurrentSteps(1), (flow, input) -> {
            if (input.equals("limited")) {
                flow.run(Step.of("limited", _ -> {
                            gate.acquire();
                            effects.add("limited");
                        })
                        .limit(limiter));
            } else {
                flow.run(Step.of("calling", _ -> {
                    inLine.acquire();
                    limiter.call(() -> effects.add("call"));
                }));
            }
            return "done";
        });
        Run<String> calling = flows.start("calling", "calling");
        await().until(inLine::hasQueuedThreads);
        List<String> limited = start(flows, "limited", 50);
        awaitCounts(limiter, 1, 49);
        inLine.release();
        awaitCounts(limiter, 1, 50);

        gate.release(50);

        assertThat(calling.result(PATIENCE)).isEqualTo("done");
        limited.forEach(id -> flows.get(id).result(PATIENCE));
        assertThat(effects).containsOnlyOnce("call").hasSize(51);
        awaitCounts(limiter, 0, 0);
    }

    /** The steps are granted permits faster than they get places, so most of them give a permit back unused. */
    @Test
    void w7PermitsThatFindNoPlaceTakeNothingFromTheRate() {
        Limiter limiter = Limiter.register(durable, Limit.named("quota").rate(40, DAYS));
        Workflows<String, String> flows = register(WorkflowSettings.defaults().maxConcurrentSteps(2), (flow, _) -> {
            IntStream.range(0, 40)
                    .mapToObj(i -> flow.fork(Step.of("work-" + i, _ -> {
                                effects.add("work");
                                gate.acquire();
                            })
                            .limit(limiter)))
                    .toList()
                    .forEach(Fork::join);
            return "done";
        });
        Run<String> run = flows.start("run", "");
        await().until(() -> gate.getQueueLength() == 2);
        awaitCounts(limiter, 2, 38);

        gate.release(40);

        assertThat(run.result(PATIENCE)).isEqualTo("done");
        assertThat(effects).hasSize(40);
    }

    @Test
    @SuppressWarnings("ThreadPriorityCheck") // it lets the steps overlap
    void w7ABurstLargerThanOneExchangeRunsEachStepOnceWithinTheLimit() {
        Limiter limiter = Limiter.register(durable, Limit.named("burst").concurrent(50));
        var running = new AtomicInteger();
        var most = new AtomicInteger();
        var ran = new AtomicInteger();
        Run<String> run = start((flow, _) -> {
            IntStream.range(0, 2500)
                    .mapToObj(i -> flow.fork(Step.of("work-" + i, _ -> {
                                most.accumulateAndGet(running.incrementAndGet(), Math::max);
                                ran.incrementAndGet();
                                Thread.yield();
                                running.decrementAndGet();
                            })
                            .limit(limiter)))
                    .toList()
                    .forEach(Fork::join);
            return "done";
        });

        assertThat(run.result(PATIENCE)).isEqualTo("done");
        assertThat(ran).hasValue(2500);
        assertThat(most).hasValueBetween(1, 50);
        awaitCounts(limiter, 0, 0);
    }

    @Test
    void aStepThatWaitsToRetryHoldsNoPermit() {
        Limiter limiter = Limiter.register(durable, Limit.named("one").concurrent(1));
        Run<String> run = start((flow, _) -> {
            flow.run(failing("pay").retry(2, Backoff.exponential(DAYS, DAYS)).limit(limiter));
            return "";
        });
        awaitWaitingAt(run, "pay");

        assertThat(limiter.call(() -> "mine")).isEqualTo("mine");
    }

    @Test
    void raisedRulesAdmitThoseInLine() {
        Limiter limiter = Limiter.register(durable, Limit.named("pool").concurrentPerKey(1));
        start(gated(limiter), "k", 5);
        awaitCounts(limiter, 1, 4);

        Limiter raised = Limiter.register(durable, Limit.named("pool").concurrentPerKey(3));

        awaitCounts(raised, 3, 2);
        assertThat(Limiter.registered(system)).containsExactly(raised);
    }

    @Test
    void callsShareTheLineWithStepsAndAnInterruptLeavesIt() {
        Limiter limiter = Limiter.register(durable, Limit.named("one").concurrent(1));
        start(gated(limiter), "k", 1);
        awaitCounts(limiter, 1, 0);
        var interrupted = new CompletableFuture<Throwable>();
        Thread quitter = Thread.startVirtualThread(
                () -> interrupted.complete(catchThrowable(() -> limiter.call(() -> effects.add("quitter")))));
        Thread.startVirtualThread(() -> limiter.call(() -> effects.add("call")));
        awaitCounts(limiter, 1, 2);

        quitter.interrupt();
        assertThat(interrupted.join()).isInstanceOf(AskException.class);
        awaitCounts(limiter, 1, 1);
        gate.release();

        await().untilAsserted(() -> assertThat(effects).containsExactly("k0", "call"));
        assertThatThrownBy(() -> limiter.call(() -> {
                    throw new IOException("down");
                }))
                .isInstanceOf(CompletionException.class)
                .hasCauseInstanceOf(IOException.class);
        awaitCounts(limiter, 0, 0);
    }

    @Test
    void w7ARateOutlastsARestart() {
        Limit limit = Limit.named("daily").rate(2, DAYS);
        start(gated(Limiter.register(durable, limit)), "free", 2);
        await().until(() -> Workflows.registered(system).getFirst().count().get(RunState.COMPLETED) == 2);

        restart();
        Limiter limiter = Limiter.register(durable, limit);
        gated(limiter).start("third", "free");

        awaitCounts(limiter, 0, 1);
        assertThat(effects).hasSize(2);
    }

    @Test
    void aCallThatWouldWaitForItsOwnPermitThrows() {
        Limiter limiter = Limiter.register(durable, Limit.named("keyed").concurrentPerKey(1));

        assertThat(limiter.<Integer>call("a", () -> limiter.call("b", () -> 7))).isEqualTo(7);
        assertThatThrownBy(() -> limiter.call("a", () -> limiter.call("a", () -> 7)))
                .hasMessageContaining("Do not nest");
    }

    @Test
    void badRulesAreRefused() {
        Limit limit = Limit.named("bank");

        assertThatIllegalArgumentException().isThrownBy(() -> Limit.named(""));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> limit.concurrent(0))
                .withMessageContaining("bank");
        assertThatIllegalArgumentException().isThrownBy(() -> limit.concurrentPerKey(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> limit.rate(1, Duration.ZERO));
    }
}
