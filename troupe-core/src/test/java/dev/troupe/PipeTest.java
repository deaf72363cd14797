package dev.troupe;

import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Step.Ping;
import dev.troupe.fixture.WithSystem;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PipeTest extends WithSystem {
    private final Pid<Step> pid = spawn("a");

    private Step outcome(Object result, Throwable error) {
        return events.note(Arrays.asList(result, error));
    }

    /** Pipes work that waits at the gate and, if interrupted, tells its actor so. */
    private Thread startWork(Gate gate) {
        run(
                pid,
                ctx -> ctx.pipe(
                        "key",
                        () -> {
                            if (catchThrowable(gate::pass) instanceof InterruptedException) {
                                events.add("interrupted");
                                pid.tell(events.note("told too late"));
                            }
                            return "result";
                        },
                        this::outcome));
        return gate.entered();
    }

    @Test
    void theActorGoesOnWhileItsWorkRuns() {
        Gate gate = gate();
        assertThat(startWork(gate).isVirtual()).isTrue();
        sync(pid);

        gate.open();

        events.expect(Arrays.asList("result", null));
    }

    @Test
    void aNullResultAndAnErrorAreOutcomesToo() {
        var error = new StackOverflowError();
        pid.tell(ctx -> ctx.pipe("key", () -> null, this::outcome));
        events.expect(Arrays.asList(null, null));

        pid.tell(ctx -> ctx.pipe(
                "key",
                () -> {
                    throw error;
                },
                this::outcome));
        events.expect(Arrays.asList(null, error));
        assertThat(system.stats().failed()).isZero();
    }

    @Test
    void workMayAskItsOwnActor() {
        pid.tell(ctx -> ctx.pipe("key", () -> pid.ask(Ping::new), this::outcome));
        events.expect(Arrays.asList("pong", null));
    }

    static Stream<Arguments> endings() {
        return Stream.of(
                Arguments.argumentSet("cancel", (Step) ctx -> ctx.cancel("key")),
                Arguments.argumentSet("a timer with the key", (Step) ctx -> ctx.after("key", NEVER, Step.NOTHING)),
                Arguments.argumentSet(
                        "a pipe with the key", (Step) ctx -> ctx.pipe("key", () -> 1, (_, _) -> Step.NOTHING)),
                Arguments.argumentSet("a restart", new Crash()),
                Arguments.argumentSet("a stop", (Step) Context::stop));
    }

    @ParameterizedTest
    @MethodSource("endings")
    void endedWorkIsInterruptedAndNothingOfItArrives(Step ending) throws InterruptedException {
        Thread work = startWork(gate());

        pid.tell(ending);

        events.expect("interrupted");
        work.join();
        done(system.poison(pid));
        events.expectNoMore();
    }

    @Test
    void cancelDropsWhatTheWorkHasAlreadyQueued() {
        Step told = events.note("told");
        run(pid, ctx -> {
            ctx.pipe("key", () -> pid.tell(told), this::outcome);
            eventually(() -> system.backlog(pid) == 2);
            ctx.cancel("key");
        });

        sync(pid);
        events.expectNoMore();
        deadLetter(told, DeadLetter.Reason.CANCELLED);
    }

    @Test
    void cancelLeavesWhatTheWorkToldOthers() {
        Pid<Step> other = spawn("other");
        Gate gate = hold(other);
        run(pid, ctx -> {
            ctx.pipe("key", () -> other.tell(events.note("told")), this::outcome);
            eventually(() -> system.backlog(other) == 1);
            ctx.cancel("key");
        });

        gate.open();

        events.expect("told");
    }

    @Test
    void theOutcomeIsMadeInTheActorsTurnAndANullThereIsItsCrash() {
        pid.tell(ctx -> ctx.pipe("key", () -> 1, (_, _) -> {
            events.add(ctx.traceId().length());
            return null;
        }));

        events.expect(32);
        eventually(() -> system.stats().restarted() == 1);
        logs.await("/user/a", "null");
    }
}
