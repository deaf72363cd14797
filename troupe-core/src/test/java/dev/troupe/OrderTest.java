package dev.troupe;

import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixture.Background;
import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.WithSystem;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** G2: messages from one sender to one actor are first delivered in the order sent. */
class OrderTest extends WithSystem {
    private static final int COUNT = 500;

    private record Numbered(int sender, int number) {}

    private Props<Numbered> recorder(BiConsumer<Context<Numbered>, Numbered> afterwards) {
        return Props.of(() -> (ctx, message) -> {
            events.add(message);
            afterwards.accept(ctx, message);
        });
    }

    /** Sends from a platform thread, a virtual thread and an actor at once. */
    private void assertOrdered(Pid<Numbered> target) {
        IntFunction<Boolean> send =
                sender -> IntStream.range(0, COUNT).allMatch(n -> target.tell(new Numbered(sender, n)));
        Background.start(false, () -> send.apply(0));
        Background.start(true, () -> send.apply(1));
        spawn("sender").tell(_ -> assertThat(send.apply(2)).isTrue());

        int[] expected = new int[3];
        for (Object event : events.next(3 * COUNT)) {
            var message = (Numbered) event;
            assertThat(message.number()).as("from sender %d", message.sender()).isEqualTo(expected[message.sender()]++);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 10_000})
    void acrossWaitsForRoom(int capacity) {
        assertOrdered(system.spawn(recorder((_, _) -> {}).mailbox(capacity)));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10_000})
    void acrossRestarts(int capacity) {
        assertOrdered(system.spawn(
                recorder((_, message) -> assertThat(message.number() % 20).isNotZero())
                        .mailbox(capacity)));
        eventually(() -> system.stats().restarted() == 3 * COUNT / 20);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10_000})
    void acrossTheInstancesOfAnEntity(int capacity) {
        Props<Numbered> props = recorder((ctx, message) -> {
                    if (message.number() % 7 == 0) {
                        ctx.stop();
                    }
                })
                .mailbox(capacity)
                .passivateAfter(Duration.ofNanos(1));
        assertOrdered(system.entities("e", _ -> props).get("1"));
        assertThat(system.deadLetters().count()).isZero();
    }

    @Test
    void tellsAndAsksShareOneOrder() {
        Pid<Step> pid = spawn("a");
        Gate gate = hold(pid);
        pid.tell(events.note(1));
        pid.askAsync(_ -> events.note(2), NEVER);
        pid.tell(events.note(3), Duration.ZERO);

        gate.open();

        events.expect(1, 2, 3);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10_000})
    void whatPipedWorkTellsArrivesBeforeItsOutcome(int capacity) {
        Pid<Step> pid = system.spawn(Step.PROPS.mailbox(capacity));
        pid.tell(ctx -> ctx.pipe(
                "stream",
                () -> IntStream.range(0, COUNT).allMatch(n -> pid.tell(events.note(n))),
                (_, _) -> events.note(COUNT)));

        events.expect(IntStream.rangeClosed(0, COUNT).boxed().toArray());
    }
}
