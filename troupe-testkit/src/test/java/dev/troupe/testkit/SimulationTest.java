package dev.troupe.testkit;

import static dev.troupe.testkit.Actors.NEVER;
import static dev.troupe.testkit.Actors.SECOND;
import static dev.troupe.testkit.Actors.STEPS;
import static dev.troupe.testkit.Replays.assertReplays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.Context;
import dev.troupe.DeadLetter;
import dev.troupe.Pid;
import dev.troupe.Pool;
import dev.troupe.testkit.Actors.Account;
import dev.troupe.testkit.Actors.AccountMessage;
import dev.troupe.testkit.Actors.Add;
import dev.troupe.testkit.Actors.Crash;
import dev.troupe.testkit.Actors.Get;
import dev.troupe.testkit.Actors.Ping;
import dev.troupe.testkit.Actors.Put;
import dev.troupe.testkit.Actors.Step;
import dev.troupe.testkit.Actors.Tell;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** The simulation itself: that it finds races, replays them exactly, and keeps virtual time. */
class SimulationTest {
    /** Two tellers each deposit 10. One starts a millisecond later, by when the other has almost always finished. */
    private static void twoDeposits(TestKit kit, Consumer<Pid<AccountMessage>> deposit) {
        ActorSystem system = kit.system();
        Pid<AccountMessage> account = system.spawn("account", Account::new);

        Probe<String> done = kit.probe("done");
        system.spawn("quick", STEPS).tell(_ -> {
            deposit.accept(account);
            done.pid().tell("quick");
        });
        system.spawn("slow", STEPS)
                .tell(ctx -> ctx.after("start", Duration.ofMillis(1), _ -> {
                    deposit.accept(account);
                    done.pid().tell("slow");
                }));
        kit.advance(SECOND);
        done.next(2);
        assertThat(account.<Integer>ask(Get::new)).isEqualTo(20);
    }

    private static void readThenWrite(Pid<AccountMessage> account) {
        int balance = account.ask(Get::new);
        account.call(reply -> new Put(balance + 10, reply));
    }

    @ActorTest(manualClock = true)
    void anOrdinaryTestMissesTheLostUpdate(TestKit kit) {
        twoDeposits(kit, SimulationTest::readThenWrite);
    }

    @Test
    void aLostUpdateIsFoundAndItsSeedReplaysItExactly() {
        Simulation.Scenario racy = simulation -> twoDeposits(simulation, SimulationTest::readThenWrite);
        Throwable found = catchThrowable(() -> Simulation.explore(1_000, racy));
        assertThat(found).isInstanceOf(AssertionError.class).cause().hasMessageContaining("but was: 10");
        long seed = Long.parseLong(found.getMessage().replaceFirst("(?s).*-Dtroupe.seed=(\\d+).*", "$1"));

        assertThat(found.getMessage().lines().filter(line -> line.contains("/user/account gets")))
                .map(line -> line.replaceFirst(".* gets (\\w+).*", "$1"))
                .containsExactly("Get", "Get", "Put", "Put", "Get");
        assertThat(found).hasMessageContaining("gets Put[balance=10, reply=Reply] from /user/slow");
        for (int i = 0; i < 20; i++) {
            assertThatThrownBy(() -> Simulation.replay(seed, racy)).hasMessage(found.getMessage());
        }
    }

    @SimulatedTest(schedules = 1_000)
    void theRepairedDepositPassesEverySchedule(Simulation simulation) {
        twoDeposits(simulation, account -> account.call(reply -> new Add(10, reply)));
    }

    /** Uses each source of order: asks, full mailboxes, timers, pipes, futures, crashes, chance and traces. */
    private static void busyRun(Simulation simulation) {
        simulation.injectCrashes(0.05);
        simulation.allowDeadLetters(_ -> true);
        Pid<Step> pool = simulation.system().pool("pool", Pool.leastLoaded(2, STEPS.mailbox(1)));
        Pid<Step> entity = simulation
                .system()
                .entities("e", _ -> STEPS.mailbox(1).passivateAfter(Duration.ofMillis(1)))
                .get("1");
        Probe<String> probe = simulation.probe();
        Simulation.Client client = () -> {
            for (int i = 0; i < 4; i++) {
                entity.tell(ctx -> ctx.after("timer", Duration.ofMillis(2), new Tell<>(probe, ctx.traceId())));
                pool.tell(ctx -> ctx.pipe(
                        "work",
                        () -> entity.ask(Ping::new) + simulation.random().nextInt(),
                        (result, _) -> new Tell<>(probe, String.valueOf(result))));
                pool.askAsync(Ping::new, Duration.ofMillis(1))
                        .exceptionally(_ -> "none")
                        .join();
            }
        };
        simulation.concurrently(client, client);
        simulation.advance(SECOND);
    }

    @Test
    void aSeedAlwaysGivesTheSameRunAndOtherSeedsOthers() {
        assertReplays(100, SimulationTest::busyRun);
    }

    @Test
    void everyLegalOrderOfThreeSendersIsReached() {
        var orders = new HashSet<List<String>>();
        LongStream.rangeClosed(1, 500)
                .forEach(seed -> Simulation.replay(seed, simulation -> {
                    Probe<String> probe = simulation.probe();
                    simulation
                            .system()
                            .spawn(STEPS)
                            .tell(_ -> List.of("a1", "a2").forEach(probe.pid()::tell));
                    simulation.system().spawn(STEPS).tell(new Tell<>(probe, "b"));
                    probe.pid().tell("c");
                    orders.add(probe.next(4));
                }));

        assertThat(orders).hasSize(12).allMatch(order -> order.indexOf("a1") < order.indexOf("a2"));
    }

    @SimulatedTest(schedules = 50)
    void yearsPassAtOnceAndTimersAndTimeoutsKeepTheirOrder(
            Simulation simulation, Probe<String> probe, Probe<Ping> silent) {
        Instant start = simulation.clock().instant();
        simulation.system().spawn(STEPS).tell(ctx -> {
            ctx.after("first", Duration.ofDays(2), new Tell<>(probe, "timer"));
            ctx.pipe(
                    "slow service",
                    () -> {
                        simulation.sleep(Duration.ofDays(3_650));
                        return "work";
                    },
                    (result, _) -> new Tell<>(probe, result));
        });
        simulation
                .system()
                .spawn(STEPS)
                .tell(_ -> probe.pid()
                        .tell(catchThrowableOfType(
                                        AskException.class, () -> silent.pid().ask(Ping::new, Duration.ofDays(30)))
                                .reason()
                                .name()));

        assertThat(Stream.generate(() -> probe.next(NEVER)).limit(3)).containsExactly("timer", "TIMEOUT", "work");
        assertThat(Duration.between(start, simulation.clock().instant()).minusDays(3_650))
                .isBetween(Duration.ZERO, SECOND);
    }

    @SimulatedTest(schedules = 20)
    void timePassesBesideAnActorWithEndlessMail(Simulation simulation, Probe<String> probe) {
        var rung = new AtomicBoolean();
        simulation.system().spawn(STEPS).tell(new Step() {
            @Override
            public void run(Context<Step> ctx) {
                if (!rung.get()) {
                    ctx.self().tell(this);
                }
            }
        });
        simulation.system().spawn(STEPS).tell(ctx -> ctx.after("t", Duration.ofMillis(10), new Tell<>(probe, "rung")));

        probe.expect("rung");
        rung.set(true);
    }

    @SimulatedTest(schedules = 50)
    void codeMayBlockOnFuturesLatchesAndLocks(Simulation simulation, Probe<Ping> silent) throws Exception {
        Pid<Step> pid = simulation.system().spawn(STEPS);
        var latch = new CountDownLatch(1);
        pid.tell(_ -> latch.await());
        var behind = pid.askAsync(Ping::new, NEVER);
        simulation.settle();
        assertThat(behind).isNotDone();
        latch.countDown();
        assertThat(behind.get()).isEqualTo("pong");

        assertThatThrownBy(silent.pid().askAsync(Ping::new, Duration.ofDays(1))::join)
                .hasMessageContaining("TIMEOUT");

        var lock = new Object();
        Simulation.Client locked = () -> {
            synchronized (lock) {
                assertThat(pid.<String>ask(Ping::new)).isEqualTo("pong");
            }
        };
        if (simulation.seed() < 3) { // each wait for a lock takes real milliseconds to notice
            simulation.concurrently(locked, locked);
        }
        simulation.system().stop(pid).join();
    }

    @SimulatedTest(schedules = 50)
    void cancellingInterruptsSimulatedWork(Simulation simulation, Probe<Class<?>> probe) {
        simulation.system().spawn(STEPS).tell(ctx -> {
            ctx.pipe(
                    "work",
                    () -> probe.pid()
                            .tell(catchThrowable(() -> simulation.sleep(NEVER)).getClass()),
                    (_, _) -> new Crash());
            ctx.after("cancel", Duration.ZERO, next -> next.cancel("work"));
        });

        probe.expect(InterruptedException.class);
    }

    @Test
    void injectedCrashesFindStateThatARestartLoses() {
        Simulation.Scenario counting = simulation -> {
            Pid<AccountMessage> account = simulation.system().spawn("account", Account::new);
            simulation.injectCrashes(0.2);
            long acknowledged = IntStream.range(0, 5)
                    .filter(_ -> catchThrowable(() -> account.call(reply -> new Add(1, reply))) == null)
                    .count();
            simulation.injectCrashes(0);
            assertThat(account.<Integer>ask(Get::new)).isEqualTo(acknowledged);
        };

        assertThatThrownBy(() -> Simulation.explore(100, counting))
                .hasMessageContainingAll("/user/account crashes with", "InjectedCrash", "but was");
    }

    @Test
    void aFindingOfTheKitOrAFailingClientFailsItsSchedule() {
        assertThatThrownBy(() -> Simulation.replay(
                        1, simulation -> simulation.system().spawn(STEPS).tell(new Crash())))
                .hasMessageContainingAll("seed 1", "Unexpected crash");
        assertThatThrownBy(() -> Simulation.replay(
                        1,
                        simulation -> simulation.concurrently(() -> simulation.sleep(NEVER), () -> {
                            throw new IOException("a broken client");
                        })))
                .hasCauseInstanceOf(IOException.class);
    }

    @Test
    void expectationsThatAreNotMetFailWithoutRealWaiting() {
        Map<String, Simulation.Scenario> unmet = Map.of(
                "expected a message", simulation -> simulation.probe().next(),
                "No actor crashed", simulation -> simulation.expectCrash(IOException.class),
                "No dead letter", simulation -> simulation.expectDeadLetter(DeadLetter.Reason.STOPPED),
                "did not stop",
                        simulation -> simulation.expectStop(simulation.probe().pid()));

        unmet.forEach((text, scenario) ->
                assertThatThrownBy(() -> Simulation.replay(1, scenario)).hasMessageContaining(text));
    }

    @Test
    void aScheduleThatCannotEndSaysWhereItsThreadsAre() {
        assertThatThrownBy(() -> Simulation.replay(1, _ -> new CountDownLatch(1).await()))
                .hasMessageContainingAll("Every thread waits", "the test", "SimulationTest.java");
        assertThatThrownBy(() -> Simulation.replay(1, simulation -> {
                    simulation.system().spawn(STEPS).tell(ctx -> ctx.every("tick", SECOND, _ -> {}));
                    simulation.sleep(NEVER);
                }))
                .hasMessageContaining("has not ended after");
    }

    @Test
    void theThreadsOfAFailedScheduleAreCollected() {
        var held = new CompletableFuture<WeakReference<Thread>>();
        assertThatThrownBy(() -> Simulation.replay(1, simulation -> {
                    simulation.system().spawn(STEPS).tell(_ -> {
                        held.complete(new WeakReference<>(Thread.currentThread()));
                        simulation.sleep(NEVER);
                    });
                    simulation.settle();
                    throw new IOException("gives up");
                }))
                .hasMessageContaining("gives up");

        Awaitility.await().until(() -> {
            System.gc();
            return held.join().refersTo(null);
        });
    }

    @Test
    void badSettingsAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> Simulation.explore(0, _ -> {}));
        assertThatThrownBy(() -> Simulation.replay(1, simulation -> simulation.injectCrashes(Double.NaN)))
                .hasCauseInstanceOf(IllegalArgumentException.class);
    }
}
