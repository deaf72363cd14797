package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.AskException;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import java.util.List;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.Test;

/** W2 and D4: steps that are messages to actors, and actors that start runs. */
class MessageStepTest extends WorkflowTestBase {
    sealed interface CounterMessage {}

    record Add(int amount, Reply<Integer> reply) implements CounterMessage {}

    record Bump(int amount) implements CounterMessage {}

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
    void aMessageToADurableActorCarriesAnIdMadeFromTheStepsKey() {
        var counter = durable.entities(counters).get("c");
        Run<String> run = start((flow, _) -> {
            flow.run(Step.tell("bump", counter, new Bump(1)));
            return "" + flow.run(Step.ask("add", Integer.class, counter, reply -> new Add(10, reply)));
        });
        assertThat(run.result(PATIENCE)).isEqualTo("11");

        List<StepStatus> steps = run.status().steps();
        counter.withId(steps.getFirst().key() + "/step").tell(new Bump(1));
        int repeated = counter.withId(steps.getLast().key() + "/step").ask(reply -> new Add(10, reply));
        int total = counter.ask(reply -> new Add(0, reply));

        assertThat(List.of(repeated, total)).containsOnly(11);
    }

    /** W1. */
    @Test
    void anUndoMaySendItsStepsRecordUnderTheKeyWithOtherContentOrTheSame() {
        var counter = durable.entities(counters).get("c");
        Run<String> run = start((flow, _) -> {
            flow.run(Step.ask("other", Integer.class, counter, reply -> new Add(-10, reply))
                    .undo((key, _) -> counter.withId(key).<Integer>ask(reply -> new Add(10, reply))));
            flow.run(Step.tell("same", counter, new Bump(1))
                    .undo((key, _) -> counter.withId(key).tell(new Bump(1))));
            flow.run(failing("last"));
            return "";
        });

        awaitState(run, RunState.FAILED);

        assertThat(counter.<Integer>ask(reply -> new Add(0, reply))).isEqualTo(2);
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
