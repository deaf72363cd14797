package dev.troupe.testkit;

import static dev.troupe.testkit.Actors.NEVER;
import static dev.troupe.testkit.Actors.SECOND;
import static dev.troupe.testkit.Actors.STEPS;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Actor;
import dev.troupe.Backoff;
import dev.troupe.Context;
import dev.troupe.DeadLetter;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.Supervisor;
import dev.troupe.testkit.Actors.Crash;
import dev.troupe.testkit.Actors.Ping;
import dev.troupe.testkit.Actors.Step;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;

/** The manual clock, and with it the exact times of timers, backoff and passivation. */
class ManualClockTest {
    private static final Duration NANO = Duration.ofNanos(1);

    private TestKit kit;
    private Probe<Duration> times;
    private Step report;

    @BeforeEach
    void start(TestKit kit, Probe<Duration> times) {
        this.kit = kit;
        this.times = times;
        Instant start = kit.clock().instant();
        report = _ -> times.pid().tell(Duration.between(start, kit.clock().instant()));
    }

    private void expectSeconds(long... seconds) {
        LongStream.of(seconds).mapToObj(Duration::ofSeconds).forEach(times::expect);
        times.expectNothing();
    }

    @ActorTest(manualClock = true)
    void aTimerFiresExactlyWhenItIsDue() {
        kit.system().spawn(STEPS).tell(ctx -> {
            ctx.after("now", Duration.ZERO, report);
            ctx.after("later", Duration.ofDays(2), report);
            ctx.after("never", Duration.ofSeconds(Long.MAX_VALUE), report);
        });
        expectSeconds(0);

        kit.advance(Duration.ofDays(2).minus(NANO));
        times.expectNothing();

        kit.advance(NANO);
        times.expect(Duration.ofDays(2));
        kit.advance(NEVER);
        times.expectNothing();
    }

    @ActorTest(manualClock = true)
    void oneAdvanceFiresEveryTickAndTimersThatAreSetOnTheWay() {
        kit.system().spawn(STEPS).tell(ctx -> {
            ctx.every("tick", Duration.ofSeconds(3), report);
            ctx.after("first", SECOND, next -> next.after("second", Duration.ofSeconds(4), report));
        });

        kit.advance(Duration.ofSeconds(10));

        expectSeconds(3, 5, 6, 9);
    }

    @ActorTest(manualClock = true)
    void anActorThatWaitsForATimerOfAnotherDoesNotHoldUpTheClock() {
        Pid<Step> slow = kit.system().spawn(STEPS);
        kit.system().spawn(STEPS).tell(ctx -> {
            slow.<String>ask(reply -> asked -> asked.after("answer", Duration.ofHours(1), new Ping(reply)));
            report.run(ctx);
        });

        kit.advance(Duration.ofHours(2));

        expectSeconds(3_600);
    }

    @ActorTest(manualClock = true)
    void pipedWorkThatHangsCanBeTimedOut() {
        var never = new CountDownLatch(1);
        kit.system().spawn(STEPS).tell(ctx -> {
            ctx.pipe("work", () -> never.await(1, TimeUnit.DAYS), (_, _) -> new Crash());
            ctx.after("deadline", SECOND, late -> {
                late.cancel("work");
                report.run(late);
            });
        });

        kit.advance(SECOND);

        expectSeconds(1);
    }

    @ActorTest(manualClock = true)
    void aRestartWaitsOutItsBackoff() {
        Backoff linear = (attempt, _) -> Duration.ofSeconds(10L * attempt);
        Pid<Step> pid = kit.system().spawn(STEPS.supervisor(Supervisor.restart(5, NEVER, linear)));
        kit.allowCrashes(IOException.class::isInstance);
        List.of(new Crash(), report, new Crash(), report).forEach(pid::tell);

        kit.advance(Duration.ofMinutes(1));

        expectSeconds(10, 30);
    }

    @ActorTest(manualClock = true)
    void idlenessCountsFromTheLastMessageAndATimerPutsItOff() {
        Pid<Step> pid = kit.system()
                .entities(
                        "e",
                        _ -> Props.<Step>of(() -> new Actor<>() {
                                    @Override
                                    public void receive(Context<Step> ctx, Step step) throws Exception {
                                        step.run(ctx);
                                    }

                                    @Override
                                    public void stopped(Context<Step> ctx) throws Exception {
                                        report.run(ctx);
                                    }
                                })
                                .passivateAfter(Duration.ofSeconds(60)))
                .get("1");
        pid.tell(_ -> {});
        kit.advance(Duration.ofSeconds(59));
        pid.tell(_ -> {});
        kit.advance(Duration.ofSeconds(141));
        pid.tell(ctx -> ctx.after("tie", Duration.ofSeconds(1_000_000), _ -> {}));

        kit.advance(NEVER);

        expectSeconds(119, 1_000_260);
    }

    @ActorTest(manualClock = true)
    void askTimeoutsStayOnTheRealClock(Probe<Ping> silent) {
        kit.allowDeadLetters(letter -> letter.reason() == DeadLetter.Reason.ABANDONED);
        assertThatThrownBy(() -> silent.pid().ask(Ping::new, Duration.ofMillis(1)))
                .hasMessageStartingWith("TIMEOUT");
    }
}
