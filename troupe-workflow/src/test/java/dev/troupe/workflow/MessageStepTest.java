package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.AskException;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Recorded;
import java.io.IOException;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** W2 and D4: steps that are messages to actors, and actors that start runs. */
class MessageStepTest extends WorkflowTestBase {
    sealed interface CounterMessage {}

    record Add(int amount, Reply<Integer> reply) implements CounterMessage {}

    record Bump(int amount) implements CounterMessage {}

    record Move(int amount, Reply<Void> reply) implements CounterMessage {}

    record Flip(Reply<Void> reply) implements CounterMessage {}

    record Launch(String run, boolean crash, Reply<Void> reply) implements CounterMessage {}

    record Greet(String name, Reply<String> reply) {}

    private Workflows<String, String> launched;

    private final EntityType<CounterMessage> counters =
            EntityType.of("counter", CounterMessage.class, Integer.class, Integer.class, Counter::new);

    private final class Counter implements DurableActor<CounterMessage, Integer, Integer> {
        @Override
        public Integer initial() {
            return 0;
        }

        @Override
        public Integer apply(Integer total, Integer amount) {
            return total + amount;
        }

        @Override
        public void receive(DurableContext<CounterMessage, Integer, Integer> ctx, CounterMessage message) {
            switch (message) {
                case Add(int amount, var reply) -> {
                    ctx.emit(amount);
                    reply.send(ctx.state());
                }
                case Bump(int amount) -> ctx.emit(amount);
                case Move(int amount, var reply) -> {
                    ctx.emit(amount);
                    reply.send(null);
                }
                case Flip(var reply) -> {
                    effects.add(ctx.messageId());
                    reply.send(null);
                }
                case Launch(String run, boolean crash, var reply) -> {
                    launched.start(run, ctx.id());
                    if (crash) {
                        throw new IllegalStateException("after the start");
                    }
                    reply.send(null);
                }
            }
        }
    }

    @Test
    void aMessageToADurableActorCarriesTheStepsKeyAsItsId() {
        var counter = durable.entities(counters).get("c");
        Run<String> run = start((flow, _) -> {
            flow.run(Step.tell("bump", counter, new Bump(1)));
            return "" + flow.run(Step.ask("add", Integer.class, counter, reply -> new Add(10, reply)));
        });
        assertThat(run.result(PATIENCE)).isEqualTo("11");

        List<StepStatus> steps = run.status().steps();
        counter.withId(steps.getFirst().key()).tell(new Bump(1));
        int repeated = counter.withId(steps.getLast().key()).ask(reply -> new Add(10, reply));
        int total = counter.ask(reply -> new Add(0, reply));

        assertThat(List.of(repeated, total)).containsOnly(11);
    }

    /** W1, W2. Each undo fails once after its effect, and so sends its message twice. */
    @Test
    void aHandWrittenUndoRepeatsOrReversesItsStepOnceOnAnyThread() {
        var counter = durable.entities(counters).get("c");
        Set<String> failed = ConcurrentHashMap.newKeySet();
        Function<Step.Action, Step.Undo<Void>> twice = undo -> (key, _) -> {
            undo.run(key);
            if (failed.add(key)) {
                throw new IOException("after the effect");
            }
        };
        Step.Action flip = key -> counter.withId(key).call(Flip::new);
        Step.Action bump = key -> counter.withId("bump " + key + 1).tell(new Bump(1));
        Run<String> run = start((flow, _) -> {
            flow.run(Step.of("other", key -> counter.withId(key).<Integer>ask(reply -> new Add(-100, reply)))
                    .undo(twice.apply(key -> CompletableFuture.runAsync(
                                    () -> counter.withId(key + ":undo").<Integer>ask(reply -> new Add(100, reply)))
                            .join())));
            flow.run(Step.of("same call", flip).undo(twice.apply(flip)));
            flow.run(Step.of("same tell", bump).undo(twice.apply(bump)));
            flow.run(failing("last"));
            return "";
        });

        assertThat(failureOf(run).step()).contains("last");

        assertThat(counter.<Integer>ask(reply -> new Add(0, reply))).isOne();
        String key = run.status().steps().get(1).key();
        assertThat(effects).as("the ids that the handler saw").containsExactly(key);
    }

    /** W1, D4. The undo fails once after its effect, and so asks both again. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUndoSettlesAnUnknownOutcomeByAskingWhatItsStepAsked(boolean arrived) {
        var counter = durable.entities(counters).get("c");
        BiFunction<String, Integer, Integer> add =
                (key, amount) -> counter.withId(key).ask(reply -> new Add(amount, reply));
        Run<String> run = start((flow, _) -> flow.run(Step.of("take", String.class, key -> {
                    throw new IOException("lost " + (arrived ? add.apply(key, -7) : "request"));
                })
                .undo((key, _) -> {
                    effects.add(add.apply(key, -7) + " " + add.apply(key + ":undo", 7));
                    if (effects.size() == 1) {
                        throw new IOException("after the effect");
                    }
                })));

        assertThat(failureOf(run).step()).contains("take");

        assertThat(effects).containsExactly("-7 0", "-7 0");
        assertThat(add.apply(run.status().steps().getFirst().key(), -7))
                .as("a late request")
                .isEqualTo(-7);
        assertThat(add.apply("read", 0)).isZero();
    }

    /** W1, D4. The undo fails once after its effect, and so sends both again. */
    @ParameterizedTest
    @CsvSource({"call, true", "call, false", "tell, true", "tell, false"})
    void anUndoRepeatsAndThenReversesACallOrATell(String how, boolean arrived) {
        var counter = durable.entities(counters).get("c");
        BiConsumer<String, Integer> move = how.equals("call")
                ? (key, amount) -> counter.withId(key).call(reply -> new Move(amount, reply))
                : (key, amount) -> counter.withId(key).tell(new Bump(amount));
        Run<String> run = start((flow, _) -> {
            flow.run(Step.of("take", key -> {
                        if (arrived) {
                            move.accept(key, -7);
                        }
                        throw new IOException("lost");
                    })
                    .undo((key, _) -> {
                        move.accept(key, -7);
                        move.accept(key + ":undo", 7);
                        effects.add("undone");
                        if (effects.size() == 1) {
                            throw new IOException("after the effect");
                        }
                    }));
            return "";
        });

        assertThat(failureOf(run).step()).contains("take");

        move.accept(run.status().steps().getFirst().key(), -7); // a late request
        counter.<Integer>ask(reply -> new Add(0, reply));
        assertThat(durable.client(counters).history("c", Integer.class, 0, 9))
                .extracting(Recorded::event)
                .containsExactly(-7, 7, 0);
    }

    /** D4. */
    @Test
    void anUndoThatSendsItsStepsRecordWithOtherContentUnderTheKeyIsStuckAndSaysWhatToDo() {
        var counter = durable.entities(counters).get("c");
        Run<String> run = start((flow, _) -> {
            flow.run(Step.call("take", counter, reply -> new Move(1, reply)).undo((key, _) -> {
                counter.withId(key).call(reply -> new Move(2, reply));
            }));
            throw new IllegalStateException("turn back");
        });

        awaitState(run, RunState.STUCK);

        RunStatus status = run.status();
        assertThat(status.stuck().orElseThrow())
                .contains("\"" + status.steps().getFirst().key() + "\"", ":undo", "undoIfDone");
    }

    @Test
    void aStepMayAskAPlainActorAndFailsWithIt() {
        Pid<Greet> greeter = system.spawn(() -> (_, greet) -> {
            if (greet.name().isEmpty()) {
                greet.reply().fail(new NoSuchElementException("nobody"));
            } else {
                greet.reply().send("Hello, " + greet.name());
            }
        });
        Workflows<String, String> flows = register(
                (flow, name) -> flow.run(Step.ask("greet", String.class, greeter, reply -> new Greet(name, reply))));

        assertThat(flows.start("1", "Ada").result(PATIENCE)).isEqualTo("Hello, Ada");
        assertThat(failureOf(flows.start("2", "")).causedBy(NoSuchElementException.class))
                .isTrue();
    }

    @Test
    void aStartInADurableTurnIsStoredWithThatTurn() {
        launched = register((_, input) -> "started by " + input);
        var counter = durable.entities(counters).get("c");

        assertThatThrownBy(() -> counter.call(reply -> new Launch("lost", true, reply)))
                .isInstanceOf(AskException.class);
        counter.call(reply -> new Launch("kept", false, reply));

        assertThat(launched.get("kept").result(PATIENCE)).isEqualTo("started by c");
        assertThatThrownBy(() -> launched.get("lost").result(PATIENCE)).isInstanceOf(NoSuchElementException.class);
    }
}
