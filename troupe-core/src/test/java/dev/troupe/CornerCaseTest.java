package dev.troupe;

import static dev.troupe.AskException.Reason.DEADLOCK;
import static dev.troupe.AskException.Reason.MAILBOX_FULL;
import static dev.troupe.AskException.Reason.STOPPED;
import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.PATIENCE;
import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static dev.troupe.fixture.Waits.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.WithSystem;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Places where two features meet, and each could break the other's guarantee. */
class CornerCaseTest extends WithSystem {
    private record Carry(Object cargo) implements Step {
        @Override
        public void run(Context<Step> ctx) {}
    }

    private record Forward(Reply<String> reply, Step then) implements Step {
        @Override
        public void run(Context<Step> ctx) throws Exception {
            then.run(ctx);
        }
    }

    private record Mixed(List<Object> many, Object one) {}

    private record Outer(Mixed mixed) implements Step {
        @Override
        public void run(Context<Step> ctx) {}
    }

    private Pid<Step> stopped() {
        Pid<Step> pid = spawn("gone");
        done(system.stop(pid));
        return pid;
    }

    @Test
    void g4_anActorsAskToAFullBroadcastPoolFailsAtOnce() {
        Pid<Step> pool =
                system.pool("pool", Pool.broadcast(1, Step.PROPS.mailbox(1).overflow(Overflow.REJECT)));
        fill(pool);
        Throwable thrown = in(spawn("asker"), _ -> catchThrowable(() -> pool.ask(Step.Ping::new, NEVER)));
        fails(CompletableFuture.failedFuture(thrown), MAILBOX_FULL, false);
    }

    @Test
    void g4_aTurnMayStillAnswerAReplyThatItsRefusedAskCarried() {
        Pid<Step> gone = stopped();
        CompletableFuture<String> ask = spawn("front")
                .askAsync(
                        reply -> _ -> {
                            fails(() -> gone.ask(_ -> new Step.Keep(reply)), STOPPED, false);
                            reply.send("fallback");
                        },
                        NEVER);
        assertThat(done(ask)).isEqualTo("fallback");
    }

    @Test
    void g4_reportingADeadLetterDoesNotPassOnItsAsk() {
        Pid<Step> gone = stopped();
        Pid<DeadLetter> audit = system.spawn(() -> (_, _) -> {});
        var reported = new CompletableFuture<Boolean>();
        system.deadLetters().subscribe(letter -> reported.complete(audit.tell(letter)));
        CompletableFuture<String> ask = spawn("front")
                .askAsync(
                        reply -> _ -> {
                            gone.tell(new Step.Keep(reply));
                            done(reported);
                        },
                        NEVER);
        fails(ask, STOPPED, true);
    }

    @Test
    void g4_aReplyIsFoundBesideAListOfItsDeclaredType() {
        Pid<Step> gone = stopped();
        CompletableFuture<String> ask =
                spawn("front").askAsync(reply -> _ -> gone.tell(new Outer(new Mixed(List.of(), reply))), NEVER);
        fails(ask, STOPPED, true);
    }

    @Test
    void g6_anActorThatCouldNotPassOnAnAskStillCountsAsItsHolder() {
        Pid<Step> gone = stopped();
        Pid<Step> first = spawn("first");
        Pid<Step> second = spawn("second");
        var outcome = new CompletableFuture<Throwable>();
        Step askBack = _ -> {
            try {
                first.ask(Step.Ping::new, NEVER);
            } catch (AskException e) {
                outcome.complete(e);
            }
        };
        first.tell(_ -> {
            Throwable thrown = catchThrowable(() -> second.<String>ask(
                    reply -> new Forward(reply, ctx -> {
                        gone.tell(new Step.Keep(reply));
                        askBack.run(ctx);
                    }),
                    NEVER));
            outcome.complete(thrown);
        });
        assertThat(done(outcome))
                .isInstanceOfSatisfying(
                        AskException.class, e -> assertThat(e.reason()).isEqualTo(DEADLOCK));
    }

    @Test
    void g3_aSubscriberThatThrowsInThePublisherCostsNoOtherItsCopy() {
        Topic<Step> topic = system.topic("news", Step.class);
        topic.subscribe(system.pool("pool", Pool.consistentHash(1, Step.PROPS, _ -> {
            throw new IllegalStateException("no key");
        })));
        topic.subscribe(spawn("reader"));
        var read = new CompletableFuture<Boolean>();
        assertThatThrownBy(() -> topic.publish(_ -> read.complete(true))).hasMessage("no key");
        assertThat(done(read)).isTrue();
    }

    @Test
    void g3_aBroadcastThatMeetsOneHardLimitStillReachesTheOtherMembers() {
        Pid<Step> pool = system.pool("pool", Pool.broadcast(2, Step.PROPS.mailbox(1)));
        var sent = new AtomicInteger();
        var handled = new AtomicInteger();
        var flooded = new CompletableFuture<Throwable>();
        pool.tell(ctx -> {
            if (ctx.self().path().endsWith("/0")) {
                flooded.complete(catchThrowable(() -> {
                    while (true) {
                        sent.addAndGet(2);
                        pool.tell(_ -> handled.incrementAndGet());
                    }
                }));
            }
        });
        assertThat(done(flooded)).hasMessageContaining("hard limit");
        done(system.poison(pool));
        assertThat(handled.get() + system.deadLetters().count()).isEqualTo(sent.get());
    }

    @Test
    void g3_aListenerIsNotFedItsOwnDeadLetters() {
        Pid<Step> gone = stopped();
        var heard = new AtomicInteger();
        system.deadLetters().subscribe(letter -> {
            if (heard.incrementAndGet() < 100) {
                gone.tell(new Carry(letter.target()));
            }
        });
        gone.tell(Step.NOTHING);
        system.close();
        assertThat(heard).hasValue(1);
        assertThat(system.deadLetters().count()).isEqualTo(2);
    }

    @Test
    void g4_anEntityThatStopsWhileStartingRefusesItsMail() {
        Gate loading = gate();
        var starts = new AtomicInteger();
        Entities<Step> entities = system.entities(
                "missing",
                _ -> Props.of(() -> new Step.Runner() {
                    @Override
                    public void started(Context<Step> ctx) throws InterruptedException {
                        starts.incrementAndGet();
                        loading.pass();
                        ctx.stop();
                    }
                }));
        CompletableFuture<String> ask = ping(entities.get("1"));
        loading.open();
        fails(ask, STOPPED, false);
        assertThat(starts).hasValue(1);
    }

    @Test
    void g8_anEntityThatPassivatesStillBacksOff() {
        var inARow = new CopyOnWriteArrayList<Integer>();
        Props<Step> props = Step.PROPS.passivateAfter(NEVER).supervisor(failure -> {
            inARow.add(failure.inARow());
            return Decision.restart();
        });
        Pid<Step> entity = system.<Step>entities("flaky", _ -> props).get("1");
        for (int i = 0; i < 3; i++) {
            entity.tell(new Step.Crash());
        }
        eventually(() -> inARow.size() == 3);
        assertThat(inARow).containsExactly(1, 2, 3);
    }

    @Test
    void g10_oneLateActorDoesNotGetAnothersCleanUpInterrupted() {
        configure(builder -> builder.closeTimeout(SOON).stuckAfter(PATIENCE));
        Gate cleanUp = gate();
        var finished = new CompletableFuture<Boolean>();
        Pid<Step> tidy = system.spawn(() -> new Step.Runner() {
            @Override
            public void stopped(Context<Step> ctx) {
                finished.complete(catchThrowable(cleanUp::pass) == null);
            }
        });
        sync(tidy);
        Pid<Step> late = spawn("late");
        hold(late);
        SystemRuntime.of(system).attach(new SystemExtension() {
            @Override
            public void beforeActorsStop() {
                var _ = system.stop(tidy);
                cleanUp.entered();
                var _ = system.stop(late).thenRun(cleanUp::open);
            }
        });
        system.close();
        assertThat(done(finished)).isTrue();
    }
}
