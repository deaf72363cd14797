package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Backoff;
import dev.troupe.durable.Durable;
import java.io.IOException;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** W1: a run ends with all of its effects or none. */
class CompensationTest extends WorkflowTestBase {
    @Test
    void aFailureUndoesEveryStepThatStartedInReverseOrder() {
        Run<String> run = start((flow, _) -> {
            flow.run(noted("a"));
            flow.run(Step.of("no undo", _ -> {}));
            flow.run(noted("b"));
            flow.run(failing("c").undo((_, _) -> effects.add("undo c")));
            return flow.run(noted("d"));
        });

        WorkflowFailedException failure = failureOf(run);

        assertThat(failure).hasMessageContainingAll("\"run\"", "\"c\"", "c broke");
        assertThat(failure.isCancelled()).isFalse();
        assertThat(effects).containsExactly("a", "b", "undo c", "undo B", "undo A");
        assertThat(steps(run)).containsExactly("a UNDONE", "no undo COMPLETED", "b UNDONE", "c UNDONE");
        assertThat(run.cancel()).isFalse();
    }

    @Test
    void aChargeWhoseResponseIsLostIsRefunded() {
        Set<String> charges = ConcurrentHashMap.newKeySet();
        Run<String> run = start((flow, _) -> flow.run(Step.of("pay", String.class, key -> {
                    charges.add(key);
                    throw new IOException("Connection reset");
                })
                .retry(3, Backoff.none())
                .undo((key, payment) -> effects.add(charges.remove(key) + " " + payment))));

        assertThat(failureOf(run).causedBy(IOException.class)).isTrue();
        assertThat(effects).containsExactly("true Optional.empty");
        assertThat(charges).isEmpty();
    }

    @Test
    void aForkThatIsStillRunningSettlesBeforeAnythingIsUndone() {
        var release = new CountDownLatch(1);
        Run<String> run = start((flow, _) -> {
            flow.run(noted("a"));
            Fork<Void> quick = flow.fork(failing("quick"));
            Fork<String> slow = flow.fork(Step.of("slow", String.class, _ -> {
                        release.await();
                        effects.add("slow");
                        return "held";
                    })
                    .undo((_, hold) -> effects.add("undo " + hold.orElseThrow())));
            quick.join();
            return slow.join();
        });
        awaitState(run, RunState.COMPENSATING);
        assertThat(steps(run)).containsExactly("a COMPLETED", "quick FAILED", "slow RUNNING");
        assertThat(run.signal("any", "x")).isFalse();

        release.countDown();

        assertThat(failureOf(run).step()).contains("quick");
        assertThat(effects).containsExactly("a", "slow", "undo held", "undo A");
    }

    @Test
    void aForkThatFailsUnjoinedFailsTheRun() {
        Run<String> run = start((flow, _) -> {
            flow.fork(failing("forgotten"));
            return flow.run(noted("a"));
        });

        assertThat(failureOf(run).step()).contains("forgotten");
        assertThat(effects).containsExactly("a", "undo A");
    }

    @Test
    void aMethodThatThrowsIsUndoneAndOneThatCatchesGoesOn() {
        Workflows<String, String> flows = register((flow, input) -> {
            flow.run(noted(input));
            try {
                flow.run(failing("b"));
            } catch (StepFailedException e) {
                return input.equals("caught")
                        ? e.step()
                        : Optional.<String>empty().orElseThrow();
            }
            return "";
        });

        assertThat(flows.start("1", "caught").result(PATIENCE)).isEqualTo("b");
        WorkflowFailedException failure = failureOf(flows.start("2", "thrown"));

        assertThat(failure.step()).isEmpty();
        assertThat(failure.causedBy(NoSuchElementException.class)).isTrue();
        assertThat(effects).containsExactly("caught", "thrown", "undo THROWN");
    }

    private Workflow<String, String> withFallback(AtomicBoolean mended) {
        return (flow, input) -> {
            flow.run(noted("a"));
            try {
                flow.run(failing("card").undo((_, _) -> {
                    if (!mended.get()) {
                        throw new IOException("The bank is closed");
                    }
                    effects.add("void card");
                }));
            } catch (StepFailedException _) {
                if (input.equals("return")) {
                    return "unpaid";
                }
            }
            return flow.run(noted("invoice")) + (input.equals("fail") ? flow.run(failing("last")) : "");
        };
    }

    @Test
    void aFailedStepThatTheMethodGoesOnWithoutIsUndoneFirstAndOnce() {
        Workflows<String, String> flows = register(withFallback(new AtomicBoolean(true)));

        assertThat(flows.start("1", "return").result(PATIENCE)).isEqualTo("unpaid");
        assertThat(effects).containsExactly("a", "void card");
        effects.clear();
        assertThat(failureOf(flows.start("2", "fail")).step()).contains("last");
        assertThat(effects).containsExactly("a", "void card", "invoice", "undo INVOICE", "undo A");
    }

    @Test
    void theUndoOfACaughtStepIsRetriedAcrossARestartOrSkippedOrCancelled() {
        Workflows<String, String> before = register(withFallback(new AtomicBoolean()));
        List.of("mended", "skipped", "cancelled").forEach(id -> awaitState(before.start(id, ""), RunState.STUCK));

        assertThat(before.get("skipped").skipUndo("card")).isTrue();
        assertThat(before.get("skipped").result(PATIENCE)).isEqualTo("INVOICE");
        assertThat(before.get("cancelled").cancel()).isTrue();
        restart();
        Workflows<String, String> flows = register(withFallback(new AtomicBoolean(true)));

        awaitState(flows.get("mended"), RunState.COMPLETED);
        awaitState(flows.get("cancelled"), RunState.CANCELLED);
        assertThat(steps(flows.get("mended"))).containsExactly("a COMPLETED", "card UNDONE", "invoice COMPLETED");
        assertThat(steps(flows.get("cancelled"))).containsExactly("a UNDONE", "card UNDONE");
    }

    @Test
    void anUndoThatEndsDuringAShutdownRunsAgainSinceItsTellMayHaveBeenRefused() {
        Durable first = durable;
        Workflow<String, String> method = (flow, _) -> flow.run(Step.<String>of("a", String.class, _ -> {
                    throw new IOException("down");
                })
                .undo((_, _) -> {
                    effects.add("undo");
                    if (first.equals(durable)) {
                        await().until(() -> !first.isReady());
                    }
                }));
        start(method);
        await().until(() -> !effects.isEmpty());

        restart();

        assertThat(failureOf(register(method).get("run")).step()).contains("a");
        assertThat(effects).containsExactly("undo", "undo");
    }

    @Test
    void cancellingEndsWaitsAndRetriesAndUndoes() {
        Workflow<String, String> method = (flow, _) -> {
            flow.run(noted("a"));
            flow.fork(failing("flaky").retry(5, (_, _) -> DAYS).undo((_, _) -> effects.add("undo flaky")));
            flow.sleep("nap", DAYS);
            return flow.run(noted("b"));
        };
        Run<String> before = start(method);
        await().until(() -> steps(before).equals(List.of("a COMPLETED", "flaky WAITING", "nap WAITING")));
        restart();
        Workflows<String, String> flows = register(method);
        Run<String> run = flows.get("run");

        assertThat(run.cancel()).isTrue();

        assertThat(failureOf(run).isCancelled()).isTrue();
        assertThat(run.status().state()).isEqualTo(RunState.CANCELLED);
        assertThat(effects).containsExactly("a", "undo flaky", "undo A");
        assertThat(run.cancel()).isTrue();
        assertThat(flows.get("unknown").cancel()).isFalse();
    }

    @Test
    void cancellingLetsARunningStepSettle() {
        var release = new CountDownLatch(1);
        Run<String> run = start((flow, _) -> {
            flow.run(Step.of("slow", _ -> {
                        effects.add("begun");
                        release.await();
                        effects.add("ended");
                    })
                    .undo((_, _) -> effects.add("undo")));
            return flow.run(noted("next"));
        });
        await().until(() -> !effects.isEmpty());

        assertThat(run.cancel()).isTrue();
        release.countDown();

        assertThat(failureOf(run).isCancelled()).isTrue();
        assertThat(effects).containsExactly("begun", "ended", "undo");
    }

    private Workflow<String, String> withBrokenUndo(AtomicBoolean mended) {
        return (flow, _) -> {
            flow.run(noted("a"));
            flow.run(failing("pay").undo((_, _) -> {
                if (!mended.get()) {
                    throw new IOException("The bank is closed");
                }
                effects.add("refund");
            }));
            return "";
        };
    }

    @Test
    void aFailingUndoIsRetriedWithoutEndAndShowsAsStuck() {
        var mended = new AtomicBoolean();
        Run<String> before = start(withBrokenUndo(mended));
        await().until(() -> steps(before).size() == 2
                && before.status().steps().getLast().attempts().size() > 2);
        assertThat(before.status().state()).isEqualTo(RunState.STUCK);
        assertThat(before.status().stuck().orElseThrow()).contains("\"pay\"", "The bank is closed");
        assertThat(effects).containsExactly("a");

        restart();
        mended.set(true);
        Run<String> run = register(withBrokenUndo(mended)).get("run");

        awaitState(run, RunState.FAILED);
        assertThat(effects).containsExactly("a", "refund", "undo A");
    }

    @Test
    void anOperatorCanRetryOrSkipAStuckUndo() {
        Workflows<String, String> flows = register(withBrokenUndo(new AtomicBoolean()));
        Run<String> run = flows.start("run", "");
        awaitState(run, RunState.STUCK);
        assertThat(flows.list(RunState.STUCK, 10)).extracting(RunSummary::id).containsExactly("run");

        // Left alone, twenty attempts would take over ten minutes.
        await().until(() -> run.retry()
                && run.status().steps().getLast().attempts().getFirst().undo());
        assertThat(run.skipUndo("a")).isFalse();
        assertThat(run.skipUndo("pay")).isTrue();

        assertThat(failureOf(run).step()).contains("pay");
        assertThat(steps(run)).containsExactly("a UNDONE", "pay UNDO_SKIPPED");
        assertThat(run.skipUndo("pay")).isTrue();
        assertThat(run.retry()).isFalse();
    }

    /** W1. */
    @Test
    void aCancelLetsTheUndoOfACaughtStepEndBeforeTheNextBegins() {
        var release = new CountDownLatch(1);
        Run<String> run = start((flow, _) -> {
            Fork<Void> card = flow.fork(failing("card").undo((_, _) -> {
                effects.add("refunding");
                release.await();
                effects.add("refunded");
            }));
            flow.fork(noted("stock")).join();
            try {
                card.join();
            } catch (StepFailedException _) {
                flow.run(noted("invoice"));
            }
            return "";
        });
        await().until(() -> effects.contains("refunding"));

        run.cancel();
        List<String> meanwhile = steps(run);
        release.countDown();

        awaitState(run, RunState.CANCELLED);
        assertThat(meanwhile).contains("stock COMPLETED");
        assertThat(effects).containsExactly("stock", "refunding", "refunded", "undo STOCK");
    }
}
