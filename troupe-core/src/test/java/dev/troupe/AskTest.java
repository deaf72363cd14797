package dev.troupe;

import static dev.troupe.AskException.Reason.CRASHED;
import static dev.troupe.AskException.Reason.FAILED;
import static dev.troupe.AskException.Reason.INTERRUPTED;
import static dev.troupe.AskException.Reason.STOPPED;
import static dev.troupe.AskException.Reason.TIMEOUT;
import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.troupe.fixture.Background;
import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Step.Keep;
import dev.troupe.fixture.Step.Ping;
import dev.troupe.fixture.Step.StashOnce;
import dev.troupe.fixture.WithSystem;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** G4: an ask ends as soon as no answer can come, and says truthfully whether it may have run. */
class AskTest extends WithSystem {
    private record Nested(Ping inner) implements Step {
        @Override
        public void run(Context<Step> ctx) {
            inner.run(ctx);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyFormGetsItsAnswer(boolean virtual) {
        Pid<Step> pid = spawn("a");
        List<String> answers = done(Background.start(virtual, () -> {
            pid.call(reply -> _ -> reply.send(null));
            return List.of(pid.ask(Ping::new), pid.ask(Ping::new, NEVER), done(ping(pid)));
        }));
        assertThat(answers).containsExactly("pong", "pong", "pong");
    }

    @Test
    void theLongestTimeoutDoesNotOverflow() {
        Pid<Step> pid = spawn("a");
        Gate gate = hold(pid);
        Duration longest = Duration.ofSeconds(Long.MAX_VALUE);
        var async = pid.askAsync(Ping::new, longest);
        var blocking = Background.start(() -> pid.ask(Ping::new, longest)).blocked();
        letTimersFire(SOON);

        gate.open();

        assertThat(List.of(done(async), done(blocking))).containsOnly("pong");
    }

    @Test
    void anAnswerMayComeLaterAndFromAnyThreadAndTheFirstOneWins() {
        var kept = new CompletableFuture<Reply<String>>();
        CompletableFuture<String> ask = spawn("a").askAsync(reply -> _ -> kept.complete(reply), NEVER);
        Reply<String> reply = done(kept);
        assertThat(reply.isDone()).isFalse();

        reply.send("first");
        reply.send("second");
        reply.fail(new IOException());

        assertThat(reply.isDone()).isTrue();
        assertThat(done(ask)).isEqualTo("first");
    }

    @Test
    void anExceptionIsAnAnswerLikeAnyOther() {
        var value = new AskException(TIMEOUT, true, "only a value", null);
        assertThat(spawn("a").<Exception>ask(reply -> _ -> reply.send(value))).isSameAs(value);
    }

    @Test
    void failGivesItsCauseAndIsNoCrash() {
        var cause = new IOException("no stock");
        Pid<Step> pid = spawn("a");

        assertThat(fails(() -> pid.ask(reply -> _ -> reply.fail(cause)), FAILED, true))
                .cause()
                .isSameAs(cause);
        assertThat(system.stats().failed()).isZero();
    }

    @Test
    void anAskToAStoppedActorFailsAtOnce() {
        Pid<Step> pid = spawn("a");
        done(system.stop(pid));

        assertThat(fails(() -> pid.ask(Ping::new, NEVER), STOPPED, false)).hasMessageContaining("/user/a");
        assertThat(system.deadLetters().count()).isOne();
    }

    @Test
    void anAskBehindAPoisonPillFailsWhileTheActorIsStillBusy() {
        Pid<Step> pid = spawn("a");
        Gate gate = hold(pid);
        var ahead = ping(pid);
        system.poison(pid);

        fails(ping(pid), STOPPED, false);

        gate.open();
        assertThat(done(ahead)).isEqualTo("pong");
    }

    @Test
    void anAskQueuedAtAStopFailsAndDidNotRun() {
        Pid<Step> pid = spawn("a");
        Gate gate = hold(pid);
        var queued = ping(pid);

        system.stop(pid);
        gate.open();

        fails(queued, STOPPED, false);
    }

    @Test
    void anAskWaitingForRoomAtAStopFailsAndDidNotRun() {
        Pid<Step> pid = system.spawn(Step.PROPS.mailbox(1));
        fill(pid);
        var waiting = Background.start(() -> pid.ask(Ping::new, NEVER)).blocked();

        system.stop(pid);

        fails(waiting, STOPPED, false);
    }

    @Test
    void asksStashedOrUnansweredAtAStopFail() {
        Pid<Step> pid = spawn("a");
        var stashed = pid.askAsync(_ -> Context::stash, NEVER);
        var unanswered = pid.askAsync(Keep::new, NEVER);
        sync(pid);

        system.stop(pid);

        fails(stashed, STOPPED, true);
        fails(unanswered, STOPPED, true);
    }

    @Test
    void asksFailWithoutWaitingForTheChildrenToStop() {
        Pid<Step> pid = spawn("a");
        hold(child(pid, "slow", Step.PROPS));
        var unanswered = pid.askAsync(Keep::new, NEVER);
        pid.tell(Context::stop);

        fails(unanswered, STOPPED, true);
        fails(ping(pid), STOPPED, false);
    }

    @ParameterizedTest
    @EnumSource(Decision.Action.class)
    void anAskThatCrashesItsHandlerFailsWithTheCause(Decision.Action action) {
        Pid<Step> pid = system.spawn(Step.PROPS.supervisor(_ -> new Decision(action, NEVER, false)));
        var crash = new Crash();

        assertThat(fails(pid.askAsync(_ -> crash, NEVER), CRASHED, true))
                .cause()
                .isSameAs(crash.cause());
    }

    @Test
    void anAnswerGivenBeforeTheCrashStands() {
        String answer = spawn("a").ask(reply -> ctx -> {
            reply.send("in time");
            new Crash().run(ctx);
        });
        assertThat(answer).isEqualTo("in time");
    }

    @Test
    void aRestartFailsHeldAsksButKeepsQueuedAndStashedOnes() {
        Pid<Step> pid = spawn("a");
        var held = pid.askAsync(Keep::new, NEVER);
        CompletableFuture<String> stashed = pid.askAsync(reply -> new StashOnce(new Ping(reply)), NEVER);
        Gate gate = hold(pid);
        var crash = new Crash();
        pid.tell(crash);
        var queued = ping(pid);
        pid.tell(Context::unstashAll);

        gate.open();

        assertThat(fails(held, CRASHED, true)).cause().isSameAs(crash.cause());
        assertThat(List.of(done(queued), done(stashed))).containsOnly("pong");
    }

    @Test
    void resumeKeepsHeldAsks() {
        Pid<Step> pid = system.spawn(Step.PROPS.supervisor(_ -> Decision.resume()));
        var kept = new CompletableFuture<Reply<String>>();
        CompletableFuture<String> ask = pid.askAsync(reply -> _ -> kept.complete(reply), NEVER);
        pid.tell(new Crash());
        pid.tell(new Ping(done(kept)));

        assertThat(done(ask)).isEqualTo("pong");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAskThatWasPassedOnOutlivesItsFirstHolder(boolean nested) {
        Pid<Step> front = spawn("front");
        Pid<Step> back = spawn("back");
        Gate gate = hold(back);
        CompletableFuture<String> ask =
                front.askAsync(reply -> _ -> back.tell(nested ? new Nested(new Ping(reply)) : new Ping(reply)), NEVER);
        done(system.poison(front));

        gate.open();

        assertThat(done(ask)).isEqualTo("pong");
    }

    @Test
    void anAskMayBePassedOnInALaterTurn() {
        Pid<Step> front = spawn("front");
        Pid<Step> back = spawn("back");
        var kept = new CompletableFuture<Reply<String>>();
        CompletableFuture<String> ask = front.askAsync(reply -> _ -> kept.complete(reply), NEVER);
        run(front, _ -> back.tell(new Keep(done(kept))));
        done(system.stop(front));
        sync(back);
        assertThat(done(kept).isDone()).isFalse();

        system.stop(back);

        assertThat(fails(ask, STOPPED, true)).hasMessageContaining("/user/back");
    }

    @Test
    void anAskPassedToAStoppedActorFailsAndMayHaveRun() {
        Pid<Step> back = spawn("back");
        done(system.stop(back));

        fails(spawn("front").<String>askAsync(reply -> _ -> back.tell(new Ping(reply)), NEVER), STOPPED, true);
    }

    @Test
    void anAskPassedOnFailsWhenItsNewHolderRestarts() {
        Pid<Step> back = spawn("back");
        CompletableFuture<String> ask = spawn("front")
                .askAsync(
                        reply -> _ -> {
                            back.tell(new Keep(reply));
                            back.tell(new Crash());
                        },
                        NEVER);

        fails(ask, CRASHED, true);
    }

    @Test
    void anAskThatTimesOutWhileQueuedNeverRuns() {
        Pid<Step> pid = spawn("a");
        Gate gate = hold(pid);
        Step blocking = events.note("blocking");
        Step async = events.note("async");

        assertThat(fails(() -> pid.ask(_ -> blocking, SOON), TIMEOUT, false)).hasMessageContaining("/user/a");
        fails(pid.askAsync(_ -> async, SOON), TIMEOUT, false);

        gate.open();
        sync(pid);
        events.expectNoMore();
        deadLetter(blocking, DeadLetter.Reason.ABANDONED);
        deadLetter(async, DeadLetter.Reason.ABANDONED);
    }

    @Test
    void aTimeoutSaysWhetherTheHandlerSawTheRequest() {
        Pid<Step> pid = spawn("a");
        var seen = new AtomicBoolean();
        while (!seen.get()) {
            var timeout = catchThrowableOfType(AskException.class, () -> pid.ask(_ -> _ -> seen.set(true), SOON));
            sync(pid);
            assertThat(timeout.reason()).isEqualTo(TIMEOUT);
            assertThat(timeout.mayHaveRun()).isEqualTo(seen.get());
        }
    }

    @Test
    void theSystemSetsTheDefaultTimeout() {
        configure(builder -> builder.askTimeout(SOON));
        Pid<Step> pid = spawn("a");
        hold(pid);

        fails(() -> pid.ask(Ping::new), TIMEOUT, false);
        fails(() -> pid.call(_ -> Step.NOTHING), TIMEOUT, false);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInterruptEndsTheAskAndStaysSet(boolean virtual) {
        Pid<Step> pid = spawn("a");
        Gate gate = hold(pid);
        var asker = Background.start(virtual, () -> {
            fails(() -> pid.ask(_ -> events.note("ran"), NEVER), INTERRUPTED, false);
            return Thread.interrupted();
        });

        asker.blocked().interrupt();

        assertThat(done(asker)).isTrue();
        gate.open();
        sync(pid);
        events.expectNoMore();
    }

    @Test
    void cancellingTheFutureWithdrawsAQueuedRequest() {
        Pid<Step> pid = spawn("a");
        Gate gate = hold(pid);
        Step request = events.note("ran");

        assertThat(pid.askAsync(_ -> request, NEVER).cancel(false)).isTrue();

        gate.open();
        deadLetter(request, DeadLetter.Reason.ABANDONED);
        events.expectNoMore();
    }

    @Test
    void aCallbackThatBlocksHoldsUpNeitherTheActorNorOtherFutures() {
        Pid<Step> pid = spawn("a");
        Gate gate = hold(pid);
        var open = new CompletableFuture<Void>();
        ping(pid).thenRun(open::join);
        var timedOut = pid.askAsync(Ping::new, SOON);
        Background.start(() -> timedOut.whenComplete((_, _) -> open.join()));
        fails(pid.askAsync(Ping::new, SOON.multipliedBy(2)), TIMEOUT, false);

        gate.open();

        sync(pid);
        open.complete(null);
    }

    @Test
    void aRequestFunctionRunsOnceOnTheCallersThread() {
        spawn("a").<String>ask(reply -> {
            events.add(Thread.currentThread());
            return new Ping(reply);
        });

        events.expect(Thread.currentThread());
        events.expectNoMore();
    }

    @Test
    void aReplyKnowsTheTimeLeftOfItsAsk() {
        Pid<Step> pid = spawn("timed");
        Function<Reply<Duration>, Step> timeLeft = reply -> _ -> reply.send(reply.timeLeft());
        assertThat(pid.ask(timeLeft, Duration.ofDays(2))).isBetween(Duration.ofDays(1), Duration.ofDays(2));
        assertThat(done(pid.askAsync(timeLeft))).isBetween(Duration.ofNanos(1), Duration.ofSeconds(30));
        assertThat(pid.ask(timeLeft, Duration.ofDays(1_000_000))).isEqualTo(Duration.ofNanos(Long.MAX_VALUE));
    }

    @Test
    void aCallTimesOutAndLeavesNoTime() {
        Pid<Step> pid = spawn("slow");
        hold(pid);
        var kept = new AtomicReference<Reply<Void>>();
        Function<Reply<Void>, Step> request = reply -> {
            kept.set(reply);
            return Step.NOTHING;
        };
        fails(() -> pid.call(request, SOON), AskException.Reason.TIMEOUT, false);
        assertThat(kept.get().timeLeft()).isZero();
    }
}
