package dev.troupe;

import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static dev.troupe.fixture.Waits.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Waits;
import dev.troupe.fixture.WithSystem;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Names, children, hooks, and the two ways to stop (G8). */
class LifecycleTest extends WithSystem {
    @Test
    void pathsFollowTheTree() {
        Pid<Step> orders = spawn("orders");
        Pid<Step> order = child(orders, "o-17", Step.PROPS);

        assertThat(orders.path()).isEqualTo("/user/orders");
        assertThat(order.path()).isEqualTo("/user/orders/o-17");
        assertThat(order.toString()).contains(order.path());
        assertThat(child(spawn("other"), "o-17", Step.PROPS)).isNotEqualTo(order);
    }

    @Test
    void generatedNamesAreDistinctAndNoNameCanClashWithThem() {
        Pid<Step> parent = spawn("p");
        List<String> paths = IntStream.range(0, 100)
                .mapToObj(_ -> in(parent, ctx -> ctx.spawn(Step.Runner::new)).path())
                .toList();

        assertThat(paths).doesNotHaveDuplicates().allMatch(path -> path.matches("/user/p/[^/]+"));
        String generated = paths.getFirst().substring("/user/p/".length());
        assertThatIllegalArgumentException().isThrownBy(() -> spawn(generated));
    }

    @Test
    void aNameIsFreeOnceItsActorHasStoppedAndTheOldPidStaysDead() {
        for (int i = 0; i < 200; i++) {
            Pid<Step> old = spawn("a");
            done(system.stop(old));
            Pid<Step> successor = spawn("a");

            assertThat(successor).isNotEqualTo(old);
            assertThat(old.tell(Step.NOTHING)).isFalse();
            done(system.poison(successor));
        }
    }

    @Test
    void aWatcherMayReuseTheNameOfItsChildAtOnce() {
        Pid<Step> parent = spawn("parent");
        for (int i = 0; i < 200; i++) {
            String name = "c" + i;
            run(parent, ctx -> {
                Pid<Step> child = ctx.spawn(name, Step.PROPS);
                ctx.watch(
                        child,
                        _ -> later -> events.add(later.spawn(name, Step.PROPS).path()));
                child.tell(Context::stop);
            });
            events.expect("/user/parent/" + name);
        }
    }

    @Test
    void anActorStartsWithoutMail() {
        system.spawn(events.lifecycle("a"));
        events.expect("a1 started");
    }

    @Test
    void everyInstanceThatStartsAlsoStopsOnceHoweverOftenItIsStopped() {
        Pid<Step> pid = system.spawn(events.lifecycle("a"));
        Gate gate = hold(pid);
        var stops = List.of(system.poison(pid), system.stop(pid), system.stop(pid), system.poison(pid));
        assertThat(stops).noneMatch(Future::isDone);

        gate.open();

        stops.forEach(Waits::done);
        done(system.stop(pid));
        events.expect("a1 started", "a1 stopped");
        events.expectNoMore();
    }

    @Test
    void cancellingOneStopFutureLeavesTheOthers() {
        Pid<Step> pid = spawn("a");
        Gate gate = hold(pid);
        system.stop(pid).cancel(false);
        var second = system.stop(pid);

        gate.open();

        assertThat(done(second)).isNull();
    }

    @Test
    void stopRefusesMailAtOnceAndGoesAheadOfAFullMailboxAfterTheRunningTurn() {
        Pid<Step> pid = system.spawn(events.lifecycle("a").mailbox(1));
        Gate gate = gate();
        pid.tell(_ -> {
            gate.pass();
            events.add("turn ended");
        });
        gate.entered();
        pid.tell(events.note("queued"));

        system.stop(pid);
        assertThat(pid.tell(events.note("late"))).isFalse();
        gate.open();

        events.expect("a1 started", "turn ended", "a1 stopped");
    }

    @Test
    void poisonRefusesMailAtOnceAndStopsAfterTheQueuedMail() {
        Pid<Step> pid = system.spawn(events.lifecycle("a").mailbox(2));
        Gate gate = hold(pid);
        pid.tell(events.note(1));
        pid.tell(events.note(2));

        system.poison(pid);
        assertThat(pid.tell(events.note("late"))).isFalse();
        gate.open();

        events.expect("a1 started", 1, 2, "a1 stopped");
    }

    @Test
    void stopOvertakesAnEarlierPoison() {
        Pid<Step> pid = system.spawn(events.lifecycle("a"));
        Gate gate = hold(pid);
        pid.tell(events.note("queued"));
        system.poison(pid);
        system.stop(pid);

        gate.open();

        events.expect("a1 started", "a1 stopped");
    }

    @Test
    void anActorThatStopsItselfFinishesItsTurnAndTakesNoMore() {
        Pid<Step> pid = system.spawn(events.lifecycle("a"));
        Gate gate = hold(pid);
        Step behind = events.note("behind");
        pid.tell(ctx -> {
            ctx.stop();
            events.add("rest of the turn");
        });
        pid.tell(behind);

        gate.open();

        events.expect("a1 started", "rest of the turn", "a1 stopped");
        deadLetter(behind, DeadLetter.Reason.STOPPED);
    }

    @Test
    void aParentStopsOnlyAfterItsBusyChild() {
        Pid<Step> parent = system.spawn(events.lifecycle("parent"));
        Pid<Step> idle = child(parent, "idle", events.lifecycle("idle"));
        sync(idle);
        Gate gate = hold(child(parent, "busy", events.lifecycle("busy")));
        events.next(3);

        var stopped = system.stop(parent);
        events.expect("idle1 stopped");
        assertThat(stopped).isNotDone();
        gate.open();

        done(stopped);
        events.expect("busy1 stopped", "parent1 stopped");
    }

    @Test
    void aVeryDeepAndAVeryWideTreeStop() {
        Pid<Step> deep = spawn("deep");
        Pid<Step> wide = spawn("wide");
        var remaining = new AtomicInteger(20_000);
        deep.tell(new Step() {
            @Override
            public void run(Context<Step> ctx) {
                if (remaining.getAndDecrement() > 0) {
                    ctx.spawn("c", Step.PROPS).tell(this);
                } else {
                    events.add(ctx.self().path().length());
                }
            }
        });
        run(wide, ctx -> IntStream.range(0, 20_000).forEach(_ -> ctx.spawn(Step.PROPS)));
        events.expect("/user/deep".length() + 40_000);
        eventually(() -> system.stats().actors() == 40_002);

        done(system.stop(deep));
        done(system.stop(wide));

        eventually(() -> system.stats().actors() == 0);
    }

    @Test
    void stoppedRunsAlsoWhenStartedThrewAndMailWaitsForAGoodStart() {
        var attempts = new AtomicInteger();
        Pid<Step> pid = system.spawn(() -> new Step.Runner() {
            private final int attempt = attempts.incrementAndGet();

            @Override
            public void started(Context<Step> ctx) throws IOException {
                if (attempt < 3) {
                    throw new IOException("not yet");
                }
            }

            @Override
            public void stopped(Context<Step> ctx) {
                events.add(attempt);
            }
        });

        pid.tell(events.note("mail"));

        events.expect(1, 2, "mail");
    }

    @Test
    void anActorThatFailedToStartCannotResume() {
        Pid<Step> pid = system.spawn(Props.<Step>of(() -> new Step.Runner() {
                    @Override
                    public void started(Context<Step> ctx) throws IOException {
                        throw new IOException("never");
                    }
                })
                .supervisor(_ -> Decision.resume()));

        fails(ping(pid), AskException.Reason.STOPPED, false);
    }

    @Test
    void stoppedMaySendButNotStartAnythingAndItsCrashChangesNothing() {
        Pid<Step> other = spawn("other");
        Pid<Step> pid = system.spawn("a", () -> new Step.Runner() {
            @Override
            public void stopped(Context<Step> ctx) throws IOException {
                List<Step> forbidden = List.of(
                        c -> c.spawn(Step.PROPS),
                        c -> c.watch(other, _ -> Step.NOTHING),
                        c -> c.pipe("key", () -> 1, (_, _) -> Step.NOTHING),
                        c -> c.after("key", SOON, Step.NOTHING),
                        c -> c.every("key", SOON, Step.NOTHING));
                forbidden.forEach(call -> other.tell(
                        events.note(catchThrowable(() -> call.run(ctx)).getClass())));
                throw new IOException("a broken hook");
            }
        });

        pid.tell(new Crash());
        sync(pid);
        done(system.stop(pid));

        assertThat(events.next(10)).containsOnly(IllegalStateException.class);
        logs.await("/user/a", "a broken hook");
    }
}
