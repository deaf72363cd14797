package dev.troupe;

import static dev.troupe.AskException.Reason.DEADLOCK;
import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static dev.troupe.fixture.Waits.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.troupe.fixture.Background;
import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Step.Ping;
import dev.troupe.fixture.WithSystem;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** G6: waiting in ask or tell never deadlocks. */
class DeadlockTest extends WithSystem {
    private static final Props<Step> ONE = Step.PROPS.mailbox(1);

    private void askAndReport(Pid<Step> other) {
        askAndReport(other, Ping::new);
    }

    private void askAndReport(Pid<Step> other, Function<Reply<String>, Step> request) {
        try {
            events.add(other.ask(request, NEVER));
        } catch (AskException e) {
            events.add(e);
        }
    }

    private AskException oneVictimOf(int asks) {
        List<Object> failures =
                events.next(asks).stream().filter(e -> !e.equals("pong")).toList();
        assertThat(failures).hasSize(1);
        var victim = (AskException) failures.getFirst();
        assertThat(victim.reason()).isEqualTo(DEADLOCK);
        return victim;
    }

    @Test
    void anAskToSelfFailsAndNeverRuns() {
        Pid<Step> pid = spawn("a");
        run(pid, _ -> fails(() -> pid.ask(_ -> events.note("ran"), NEVER), DEADLOCK, false));
        sync(pid);
        events.expectNoMore();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 50})
    void inACircleOfAsksExactlyOneFailsAndNamesThePaths(int size) {
        List<Pid<Step>> ring =
                IntStream.range(0, size).mapToObj(n -> spawn("n" + n + "x")).toList();
        for (int round = 0; round < 10; round++) {
            var together = new CyclicBarrier(size);
            for (int n = 0; n < size; n++) {
                Pid<Step> next = ring.get((n + 1) % size);
                ring.get(n).tell(_ -> {
                    together.await();
                    askAndReport(next);
                });
            }
            assertThat(oneVictimOf(size).getMessage())
                    .contains(ring.stream().map(Pid::path).toList());
        }
    }

    @Test
    void aCircleOfNestedAsksIsBroken() {
        Pid<Step> a = spawn("a");
        Pid<Step> b = spawn("b");
        a.tell(_ -> askAndReport(b, reply -> _ -> {
            askAndReport(a);
            reply.send("pong");
        }));

        assertThat(oneVictimOf(2)).hasMessageContainingAll("/user/a", "/user/b");
    }

    @Test
    void aCircleThatFormsWhenAnAskIsPassedBackIsBroken() {
        Pid<Step> a = spawn("a");
        Pid<Step> b = spawn("b");
        Gate gate = gate();
        a.tell(_ -> askAndReport(b, reply -> _ -> {
            gate.pass();
            a.tell(new Ping(reply));
        }));
        gate.entered();
        letTimersFire(SOON);

        gate.open();

        assertThat(oneVictimOf(1).mayHaveRun()).isTrue();
    }

    @Test
    void aCircleThroughEntitiesAndPoolsIsBroken() {
        Pid<Step> entity = system.entities("e", _ -> Step.PROPS).get("1");
        Pid<Step> pool = system.pool("pool", Pool.roundRobin(1, Step.PROPS));
        entity.tell(_ -> askAndReport(pool, reply -> _ -> {
            askAndReport(entity);
            reply.send("pong");
        }));

        assertThat(oneVictimOf(2)).hasMessageContainingAll("/user/e/1", "/user/pool");
    }

    @Test
    void aLongChainIsNoCircle() {
        Pid<Step> last = spawn("last");
        Gate gate = hold(last);
        Pid<Step> next = last;
        for (int n = 0; n < 50; n++) {
            Pid<Step> target = next;
            next = system.spawn(Step.PROPS);
            next.tell(_ -> askAndReport(target));
        }
        letTimersFire(SOON);

        gate.open();

        assertThat(events.next(50)).containsOnly("pong");
    }

    @Test
    void anActorThatHasAnsweredMayAskBack() {
        Pid<Step> a = spawn("a");
        Pid<Step> b = spawn("b");
        for (int round = 0; round < 500; round++) {
            a.tell(_ -> askAndReport(b, reply -> _ -> {
                reply.send("pong");
                askAndReport(a);
            }));
            events.expect("pong", "pong");
        }
    }

    @Test
    void twoFullActorsThatTellEachOtherBothGoOn() {
        Pid<Step> a = system.spawn(ONE);
        Pid<Step> b = system.spawn(ONE);
        var together = new CyclicBarrier(2);
        for (var pair : Map.of(a, b, b, a).entrySet()) {
            pair.getKey().tell(_ -> {
                together.await();
                IntStream.range(0, 100).forEach(n -> pair.getValue().tell(events.note(n)));
            });
        }

        assertThat(events.next(200))
                .hasSize(200)
                .containsOnly(IntStream.range(0, 100).boxed().toArray());
        assertThat(system.deadLetters().count()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void inACircleWithATellTheTellGoesThroughAndNoAskFails(boolean tellWaitsFirst) {
        Pid<Step> asker = system.spawn(ONE);
        Pid<Step> teller = spawn("teller");
        Gate ask = gate();
        Gate tell = gate();
        asker.tell(_ -> {
            asker.tell(Step.NOTHING);
            ask.pass();
            askAndReport(teller);
        });
        teller.tell(_ -> {
            tell.pass();
            asker.tell(events.note("told"));
        });
        ask.entered();
        tell.entered();

        (tellWaitsFirst ? tell : ask).open();
        letTimersFire(SOON);
        (tellWaitsFirst ? ask : tell).open();

        events.expect("pong", "told");
    }

    @Test
    void asksThatWaitForRoomInACircleEnd() {
        Pid<Step> a = system.spawn(ONE);
        Pid<Step> b = system.spawn(ONE);
        var together = new CyclicBarrier(2);
        for (var pair : Map.of(a, b, b, a).entrySet()) {
            pair.getKey().tell(ctx -> {
                ctx.self().tell(Step.NOTHING);
                together.await();
                askAndReport(pair.getValue());
            });
        }

        assertThat(oneVictimOf(2).mayHaveRun()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"1, 1001", "10, 1010", "1500, 3000"})
    void aTellToSelfIsAdmittedUpToTheHardLimitAndThenThrows(int capacity, int limit) {
        Pid<Step> pid = system.spawn("a", Step.PROPS.mailbox(capacity));
        Throwable thrown = in(pid, _ -> {
            IntStream.range(0, limit).forEach(n -> pid.tell(events.note(n)));
            return catchThrowable(() -> pid.tell(events.note("one too many")));
        });

        assertThat(thrown).isInstanceOf(IllegalStateException.class).hasMessageContaining("/user/a");
        events.expect(IntStream.range(0, limit).boxed().toArray());
        sync(pid);
        events.expectNoMore();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChildThatAsksItsStoppingOrRestartingParentGetsAnEnd(boolean restart) {
        Pid<Step> parent = spawn("parent");
        Pid<Step> child = child(parent, "child", Step.PROPS);
        Gate gate = gate();
        parent.tell(ctx -> {
            gate.pass();
            (restart ? new Crash() : (Step) Context::stop).run(ctx);
        });
        child.tell(_ -> askAndReport(parent));
        gate.entered();
        eventually(() -> system.backlog(parent) == 1);

        gate.open();

        fails(
                () -> {
                    throw (AskException) events.next();
                },
                restart ? DEADLOCK : AskException.Reason.STOPPED,
                false);
        if (restart) {
            sync(parent);
        } else {
            done(system.stop(parent));
        }
    }

    @Test
    void aChildsStoppedHookMayAskAndTellItsFullRestartingParent() {
        Pid<Step> parent = system.spawn(ONE);
        sync(child(parent, "child", Props.of(() -> new Step.Runner() {
            @Override
            public void stopped(Context<Step> ctx) {
                askAndReport(parent);
                IntStream.range(0, 3).forEach(n -> parent.tell(events.note(n)));
            }
        })));

        parent.tell(new Crash());

        oneVictimOf(1);
        events.expect(0, 1, 2);
    }

    @Test
    void aCircleThroughAFutureEndsByTimeout() {
        Pid<Step> pid = spawn("a");
        run(pid, _ -> fails(Background.start(() -> pid.ask(Ping::new, SOON)), AskException.Reason.TIMEOUT, false));
    }
}
