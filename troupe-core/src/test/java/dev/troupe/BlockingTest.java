package dev.troupe;

import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixture.Background;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Step.Ping;
import dev.troupe.fixture.WithSystem;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** G7: handlers block or compute with no set-up, and starve nobody. Each test would hang if they did. */
class BlockingTest extends WithSystem {
    private static final int MORE_THAN_CORES = Runtime.getRuntime().availableProcessors() + 2;

    private volatile boolean busy = true;

    @AfterEach
    void endTheLoad() {
        busy = false;
    }

    private void assertOthersRun() {
        Pid<Step> other = spawn("other");
        for (int i = 0; i < 3; i++) {
            assertThat(done(Background.start(true, () -> {
                        Thread.sleep(1);
                        return other.ask(Ping::new);
                    })))
                    .isEqualTo("pong");
        }
        letTimersFire(SOON);
    }

    @Test
    void twoThousandHandlersBlockAtOnce() {
        var all = new CountDownLatch(2_000);
        for (int i = 0; i < 2_000; i++) {
            system.spawn(Step.PROPS).tell(_ -> {
                all.countDown();
                all.await();
                events.add("through");
            });
        }
        assertThat(events.next(2_000)).containsOnly("through");
    }

    private void occupyEveryCore() {
        for (int i = 0; i < MORE_THAN_CORES; i++) {
            system.spawn(Step.PROPS).tell(_ -> {
                events.add("computing");
                while (busy) {
                    Thread.onSpinWait();
                }
            });
        }
        events.next(MORE_THAN_CORES);
    }

    @RepeatedTest(3) // later runs meet the carriers that the first left parked
    void handlersThatComputeLeaveRoomForOthers() {
        occupyEveryCore();
        assertOthersRun();
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void endlessMailStarvesNeitherActorsNorVirtualThreads(boolean addCarriers, boolean toSelf) {
        configure(builder -> builder.addCarriers(addCarriers));
        for (int i = 0; i < MORE_THAN_CORES; i++) {
            Pid<Step> a = system.spawn(Step.PROPS);
            Pid<Step> b = toSelf ? a : system.spawn(Step.PROPS);
            a.tell(new Step() {
                @Override
                public void run(Context<Step> ctx) {
                    if (busy) {
                        (ctx.self().equals(a) ? b : a).tell(this);
                    }
                }
            });
        }
        assertOthersRun();
    }

    @Test
    void actorsFinishLongMailboxesWhileEveryCarrierComputes() {
        configure(builder -> builder.addCarriers(false));
        occupyEveryCore();
        Pid<Step> other = spawn("other");
        other.tell(_ -> IntStream.range(0, 100).forEach(n -> other.tell(events.note(n))));

        events.expect(IntStream.range(0, 100).boxed().toArray());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anActorThatWasJustToldRunsWhileItsSenderBlocksOrComputes(boolean computes) {
        Pid<Step> helper = spawn("helper");
        Pid<Step> sender = spawn("sender");
        for (int round = 0; round < 5; round++) {
            var helped = new CompletableFuture<Void>();
            run(sender, _ -> {
                helper.tell(_ -> helped.complete(null));
                while (computes && busy && !helped.isDone()) {
                    Thread.onSpinWait();
                }
                done(helped);
            });
        }
    }

    @Test
    void aPlatformThreadActorKeepsOneThreadAcrossRestartsAndEndsIt() {
        Pid<Step> pid = system.spawn(Step.PROPS.platformThread());
        Thread first = in(pid, _ -> Thread.currentThread());
        pid.tell(new Crash());
        Pid<Step> other = spawn("other");
        assertThat(WithSystem.<String>in(pid, _ -> other.ask(Ping::new))).isEqualTo("pong");
        run(other, _ -> pid.tell(_ -> events.add(Thread.currentThread())));

        assertThat(first.isVirtual()).isFalse();
        events.expect(first);
        done(system.stop(pid));
        eventually(() -> !first.isAlive());
    }

    @Test
    void aWarningNamesAnActorStuckInATurn() {
        configure(builder -> builder.stuckAfter(Duration.ofMillis(250)));
        hold(spawn("stuck"));
        hold(system.spawn("native", Step.PROPS.platformThread()));

        logs.await("WARN", "/user/stuck", "Gate.pass");
        logs.await("WARN", "/user/native");
    }

    @Test
    void aWarningNamesAnActorStuckInAWaitAndWhomItWaitsFor() {
        configure(builder -> builder.stuckAfter(Duration.ofMillis(250)));
        Pid<Step> full = system.spawn("full", Step.PROPS.mailbox(1));
        fill(full);
        spawn("sender").tell(_ -> full.tell(Step.NOTHING));

        logs.await("WARN", "/user/sender", "/user/full");
    }
}
