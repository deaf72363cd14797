package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.AskException;
import dev.troupe.Backoff;
import dev.troupe.Pid;
import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.Purses.Botch;
import dev.troupe.workflow.Purses.Credit;
import dev.troupe.workflow.Purses.Debit;
import dev.troupe.workflow.Purses.Move;
import dev.troupe.workflow.Purses.Tip;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** D4, W1: an undo of a message to a durable actor takes effect once, and only if the message did. */
class UndoIfDoneTest extends WorkflowTestBase {
    private Purses purses;
    private DurablePid<Purses.Message> purse;

    @BeforeEach
    void openPurse() {
        purses = new Purses(durable.entities(Purses.TYPE.retry(1, Backoff.none())));
        purse = purses.get("p");
    }

    private Step<Boolean> refunded(Step<Boolean> debit) {
        return debit.undoIfDone((undoKey, paid) -> {
            effects.add("undo " + paid);
            if (paid) {
                purse.withId(undoKey).call(done -> new Credit(500, done));
            }
            if (effects.size() == 1) {
                throw new IOException("after the effect");
            }
        });
    }

    private Run<String> failAfter(Step<?> step) {
        return start((flow, _) -> {
            flow.run(step);
            throw new IOException("out of stock");
        });
    }

    @Test
    void theUndoGetsTheResultAndAKeyOfItsOwn() {
        Run<String> run = failAfter(refunded(Step.ask("debit", Boolean.class, purse, paid -> new Debit(500, paid))));

        assertThat(failureOf(run)).hasMessageContaining("out of stock");
        assertThat(effects).containsExactly("undo true", "undo true");
        assertThat(purses.bookings("p")).containsExactly(-500L, 500L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUnknownOutcomeIsSettledWithTheActor(boolean arrived) {
        var asked = new AtomicBoolean();
        var key = new CompletableFuture<String>();
        Run<String> run = failAfter(refunded(Step.ask("debit", Boolean.class, purse, paid -> {
            if (!asked.getAndSet(true)) {
                if (arrived) {
                    purse.withId(key.join()).<Boolean>ask(first -> new Debit(500, first));
                }
                throw new IllegalStateException("connection lost");
            }
            return new Debit(500, paid);
        })));
        key.complete(run.status().steps().getFirst().key());

        assertThat(failureOf(run).step()).contains("debit");

        if (!arrived) {
            assertThatThrownBy(() -> purse.withId(key.join()).<Boolean>ask(paid -> new Debit(500, paid)))
                    .as("a late request")
                    .isInstanceOf(AskException.class);
        }
        assertThat(purses.bookings("p")).isEqualTo(arrived ? List.of(-500L, 500L) : List.of());
        assertThat(effects).hasSize(arrived ? 2 : 0);
    }

    @ParameterizedTest
    @ValueSource(longs = {7, 0})
    void aTellIsUndoneOnlyIfItWasHandled(long cents) {
        Run<String> run = failAfter(Step.tell("tip", purse, new Tip(cents))
                .undoIfDone((undoKey, _) -> purse.withId(undoKey).call(done -> new Move(-7, done))));

        assertThat(failureOf(run)).isNotNull();
        assertThat(purses.bookings("p")).isEqualTo(cents == 0 ? List.of() : List.of(7L, -7L));
    }

    @Test
    void anEffectWithNoResultMakesTheRunStuck() {
        Run<String> run = failAfter(Step.call("botch", purse, Botch::new).undoIfDone((_, _) -> effects.add("undo")));

        awaitState(run, RunState.STUCK);
        assertThat(run.status().stuck().orElseThrow()).contains("had an effect", "skipUndo");
        assertThat(run.skipUndo("botch")).isTrue();
        assertThat(failureOf(run).step()).contains("botch");
        assertThat(effects).isEmpty();
    }

    @Test
    void otherStepsRefuseIt() {
        Pid<String> plain = system.spawn(() -> (_, _) -> {});

        for (Step<Void> step : List.of(Step.of("a", _ -> {}), Step.tell("a", plain, "hello"))) {
            assertThatThrownBy(() -> step.undoIfDone((_, _) -> {}))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("durable actor");
        }
    }

    @Test
    void theIdsOfARunAndItsCompletedChildOutlastTheirExpiry() {
        restart();
        purses = new Purses(durable.entities(Purses.TYPE.rememberIds(Duration.ofMillis(1))));
        purse = purses.get("p");
        Step<Boolean> debit = Step.ask("debit", Boolean.class, purse, paid -> new Debit(500, paid))
                .undo((key, _) -> {
                    if (purse.withId(key).<Boolean>ask(paid -> new Debit(500, paid))) {
                        purse.withId(key).call(done -> new Credit(500, done));
                    }
                });
        Workflows<String, String> parts = register("part", (flow, _) -> "" + flow.run(debit));

        Run<String> run = start((flow, _) -> {
            flow.run(debit);
            flow.child("part", parts, "").join();
            flow.sleep("past the expiry", Duration.ofMillis(100));
            throw new IOException("out of stock");
        });

        assertThat(failureOf(run)).isNotNull();
        assertThat(purses.bookings("p")).containsExactly(-500L, -500L, 500L, 500L);
    }

    @Test
    void aStepWaitsForAnEntityTypeThatIsRegisteredAfterItsWorkflow() {
        restart();
        DurablePid<Purses.Message> early = durable.client(Purses.TYPE).get("p");
        Run<String> run = start((flow, _) -> flow.run(noted("a"))
                + flow.run(Step.of(
                                "debit",
                                Boolean.class,
                                key -> early.withId(key).<Boolean>ask(paid -> new Debit(500, paid)))
                        .timeout(Duration.ofMillis(200))));
        await().until(() -> run.status().steps().getLast().attemptCount() > 1);

        Purses.on(durable);

        assertThat(run.result(PATIENCE)).isEqualTo("Atrue");
        assertThat(effects).containsExactly("a");
    }
}
