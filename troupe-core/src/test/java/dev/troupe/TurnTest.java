package dev.troupe;

import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.troupe.fixture.Background;
import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Ping;
import dev.troupe.fixture.Waits;
import dev.troupe.fixture.WithSystem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** G1: one message at a time, and no way into an actor from outside its turn. */
class TurnTest extends WithSystem {
    @ParameterizedTest
    @ValueSource(ints = {1, 10_000})
    void turnsNeverOverlapAndSeeEarlierWrites(int capacity) {
        var inTurn = new AtomicInteger();
        var overlaps = new AtomicInteger();
        long[] plain = {0};
        Step add = _ -> {
            overlaps.addAndGet(inTurn.getAndIncrement());
            plain[0]++;
            inTurn.decrementAndGet();
        };
        Pid<Step> counter = system.spawn(Step.PROPS.mailbox(capacity));

        IntStream.range(0, 4)
                .mapToObj(n -> Background.start(
                        n % 2 == 0, () -> IntStream.range(0, 1_000).allMatch(_ -> counter.tell(add))))
                .toList()
                .forEach(Waits::done);

        assertThat((long) in(counter, _ -> plain[0])).isEqualTo(4_000);
        assertThat(overlaps).hasValue(0);
    }

    @Test
    void anActorThatWaitsInAnAskTakesNoOtherMessage() {
        Pid<Step> slow = spawn("slow");
        Pid<Step> asker = spawn("asker");
        Gate gate = hold(slow);
        asker.tell(_ -> events.add(slow.ask(Ping::new)));
        asker.tell(events.note("next"));
        eventually(() -> system.backlog(slow) == 1);

        gate.open();

        events.expect("pong", "next");
    }

    @Test
    void noPublicMethodReturnsAnActor() {
        Stream<Class<?>> handles = Stream.of(ActorSystem.class, Context.class, Pid.class, Entities.class, Topic.class);
        assertThat(handles.flatMap(type -> Stream.of(type.getMethods())))
                .noneMatch(method -> method.getGenericReturnType().getTypeName().contains("dev.troupe.Actor<"));
    }

    @Test
    void aMessageIsSharedNotCopied() {
        Object message = new ArrayList<>(List.of(1));
        system.<Object>spawn(() -> (_, received) -> events.add(received)).tell(message);
        assertThat(events.next()).isSameAs(message);
    }

    static Stream<Arguments> contextCalls() {
        return Map.<String, Step>ofEntries(
                        Map.entry("spawn", ctx -> ctx.spawn(Step.Runner::new)),
                        Map.entry("spawn named", ctx -> ctx.spawn("child", Step.Runner::new)),
                        Map.entry("spawn props", ctx -> ctx.spawn(Step.PROPS)),
                        Map.entry("spawn named props", ctx -> ctx.spawn("child", Step.PROPS)),
                        Map.entry("pool", ctx -> ctx.pool("pool", Pool.roundRobin(1, Step.PROPS))),
                        Map.entry("stop", Context::stop),
                        Map.entry("become", ctx -> ctx.become(new Step.Runner())),
                        Map.entry("stash", Context::stash),
                        Map.entry("unstashAll", Context::unstashAll),
                        Map.entry("watch", ctx -> ctx.watch(ctx.self(), _ -> Step.NOTHING)),
                        Map.entry("unwatch", ctx -> ctx.unwatch(ctx.self())),
                        Map.entry("after", ctx -> ctx.after("key", SOON, Step.NOTHING)),
                        Map.entry("every", ctx -> ctx.every("key", SOON, Step.NOTHING)),
                        Map.entry("pipe", ctx -> ctx.pipe("key", () -> 1, (_, _) -> Step.NOTHING)),
                        Map.entry("cancel", ctx -> ctx.cancel("key")),
                        Map.entry("traceId", Context::traceId))
                .entrySet()
                .stream()
                .map(call -> Arguments.argumentSet(call.getKey(), call.getValue()));
    }

    @ParameterizedTest
    @MethodSource("contextCalls")
    void aContextThrowsOutsideItsTurn(Step call) {
        Pid<Step> owner = spawn("owner");
        Context<Step> leaked = in(owner, ctx -> ctx);

        Throwable betweenTurns = catchThrowable(() -> call.run(leaked));
        Throwable inAnotherActor = in(spawn("other"), _ -> catchThrowable(() -> call.run(leaked)));
        run(owner, ctx -> ctx.pipe("work", () -> catchThrowable(() -> call.run(ctx)), (e, _) -> events.note(e)));
        Object inPipedWork = events.next();
        hold(owner);
        Throwable besideItsTurn = catchThrowable(() -> call.run(leaked));

        assertThat(Arrays.asList(betweenTurns, inAnotherActor, (Throwable) inPipedWork, besideItsTurn))
                .allSatisfy(thrown -> assertThat(thrown)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("/user/owner"));
    }

    @Test
    void selfAndSystemWorkAnywhere() {
        Pid<Step> pid = spawn("a");
        Context<Step> leaked = in(pid, ctx -> ctx);
        done(system.stop(pid));

        assertThat(leaked.self()).isEqualTo(pid).hasSameHashCodeAs(pid);
        assertThat(leaked.system()).isSameAs(system);
    }

    @Test
    void anInterruptFlagDoesNotReachTheNextTurn() {
        Pid<Step> pid = spawn("a");
        Pid<Step> other = spawn("b");
        Step report = _ -> events.add(Thread.currentThread().isInterrupted());
        Gate gate = hold(pid);
        pid.tell(_ -> {
            other.tell(report);
            Thread.currentThread().interrupt();
        });
        pid.tell(report);

        gate.open();

        events.expect(false, false);
    }
}
