package dev.troupe;

import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.WithSystem;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class WatchTest extends WithSystem {
    private final Pid<Step> watcher = spawn("watcher");

    private void watch(Pid<?> other) {
        run(watcher, ctx -> ctx.watch(other, events::note));
    }

    private void expectNoMore() {
        sync(watcher);
        events.expectNoMore();
    }

    @Test
    void aStopGivesOneMessageAfterTheActorsOwnLastWords() {
        Pid<Step> pid = system.spawn(() -> new Step.Runner() {
            @Override
            public void stopped(Context<Step> ctx) {
                watcher.tell(events.note("last words"));
            }
        });
        sync(pid);
        watch(pid);
        watch(pid);

        done(system.stop(pid));

        events.expect("last words", Optional.empty());
        expectNoMore();
    }

    @Test
    void aFatalCrashGivesItsCauseAlsoToALateWatcher() {
        Pid<Step> pid = system.spawn(Step.PROPS.supervisor(_ -> Decision.stop()));
        var crash = new Crash();
        watch(pid);

        pid.tell(crash);
        events.expect(Optional.of(crash.cause()));

        watch(pid);
        events.expect(Optional.of(crash.cause()));
    }

    @Test
    void aRestartIsNotAStop() {
        Pid<Step> pid = spawn("a");
        watch(pid);
        pid.tell(new Crash());
        sync(pid);
        expectNoMore();

        system.stop(pid);

        events.expect(Optional.empty());
    }

    @Test
    void aWatchThatRacesTheStopAlwaysFires() {
        for (int i = 0; i < 1_000; i++) {
            Pid<Step> pid = system.spawn(Step.PROPS);
            watcher.tell(ctx -> ctx.watch(pid, events::note));
            system.stop(pid);
        }
        assertThat(events.next(1_000)).containsOnly(Optional.empty());
        expectNoMore();
    }

    @Test
    void unwatchDropsAMessageThatIsAlreadyQueued() {
        Pid<Step> pid = spawn("a");
        run(watcher, ctx -> {
            ctx.watch(pid, events::note);
            done(system.stop(pid));
            eventually(() -> system.backlog(watcher) == 1);
            ctx.unwatch(pid);
            ctx.unwatch(pid);
        });

        expectNoMore();
    }

    @Test
    void theMessageIsMadeInTheWatchersTurnAndAThrowThereIsItsCrash() {
        Pid<Step> pid = spawn("a");
        run(
                watcher,
                ctx -> ctx.watch(pid, _ -> {
                    events.add(ctx.traceId().length());
                    throw new IllegalStateException("a broken function");
                }));

        done(system.stop(pid));

        events.expect(32);
        eventually(() -> system.stats().restarted() == 1);
        logs.await("/user/watcher", "a broken function");
    }

    @Test
    void aParentThatWatchesItsChildStopsWithNoDeadLetter() {
        watch(child(watcher, "child", Step.PROPS));

        done(system.stop(watcher));

        events.expectNoMore();
        assertThat(system.deadLetters().count()).isZero();
    }

    @Test
    void aWatchReachesAnotherSystem() {
        try (var other = ActorSystem.create("other")) {
            watch(other.spawn(Step.PROPS));
        }
        events.expect(Optional.empty());
    }
}
