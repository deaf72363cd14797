package dev.troupe.testkit;

import static dev.troupe.testkit.Actors.NEVER;
import static dev.troupe.testkit.Actors.SECOND;
import static dev.troupe.testkit.Actors.STEPS;
import static dev.troupe.testkit.Replays.assertReplays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.AskException;
import dev.troupe.Backoff;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.testkit.Actors.Crash;
import dev.troupe.testkit.Actors.Ping;
import dev.troupe.testkit.Actors.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Durable actors under simulation, with process kills, and with them D1 to D5. */
class SimulatedDurableTest {
    sealed interface Message {}

    record Deposit(int amount, Reply<Integer> reply) implements Message {}

    record Transfer(String to, int amount) implements Message {}

    record Credit(int amount) implements Message {}

    record CreditAfter(Duration delay, int amount) implements Message {}

    record Statement(Reply<Ledger> reply) implements Message {}

    record Booked(int amount) {}

    record Ledger(List<Integer> entries) {
        int balance() {
            return entries.stream().mapToInt(Integer::intValue).sum();
        }
    }

    static final EntityType<Message> BANK = EntityType.of("bank", Message.class, Booked.class, Ledger.class, Bank::new)
            .snapshotEvery(3)
            .retry(1_000, Backoff.none());

    static final class Bank implements DurableActor<Message, Booked, Ledger> {
        @Override
        public Ledger initial() {
            return new Ledger(List.of());
        }

        @Override
        public Ledger apply(Ledger ledger, Booked booked) {
            return new Ledger(Stream.concat(ledger.entries().stream(), Stream.of(booked.amount()))
                    .toList());
        }

        @Override
        public void receive(DurableContext<Message, Booked, Ledger> ctx, Message message) {
            switch (message) {
                case Deposit(int amount, var reply) -> {
                    ctx.emit(new Booked(amount));
                    reply.send(ctx.state().balance());
                }
                case Transfer(String to, int amount) -> {
                    ctx.emit(new Booked(-amount));
                    ctx.entity(BANK, to).tell(new Credit(amount));
                }
                case Credit(int amount) -> ctx.emit(new Booked(amount));
                case CreditAfter(Duration delay, int amount) -> ctx.after("credit", delay, new Credit(amount));
                case Statement(var reply) -> reply.send(ctx.state());
            }
        }
    }

    private static SimulatedProcess<DurableEntities<Message>> bank(Simulation simulation) {
        return SimulatedProcess.start(simulation, (_, durable) -> durable.entities(BANK));
    }

    private static List<Integer> entries(SimulatedProcess<DurableEntities<Message>> bank, String id) {
        return bank.call(accounts -> accounts.get(id).ask(Statement::new)).entries();
    }

    private static int transfers(Simulation simulation) {
        var bank = bank(simulation);
        bank.killAtRandom(4, 60);
        simulation.injectCrashes(0.1);
        Function<String, Simulation.Client> payer = from -> () -> {
            for (int amount = 1; amount <= 4; amount++) {
                var transfer = new Transfer("shop", from.equals("ann") ? amount : 10 * amount);
                bank.run(accounts ->
                        accounts.get(from).withId("t" + transfer.amount()).tell(transfer));
            }
        };

        simulation.concurrently(payer.apply("ann"), payer.apply("bob"));
        simulation.advance(Duration.ofSeconds(2));
        simulation.injectCrashes(0);
        simulation.advance(Duration.ofMinutes(1));

        assertThat(entries(bank, "ann")).containsExactly(-1, -2, -3, -4);
        assertThat(entries(bank, "bob")).containsExactly(-10, -20, -30, -40);
        assertThat(entries(bank, "shop"))
                .hasSize(8)
                .containsSubsequence(1, 2, 3, 4)
                .containsSubsequence(10, 20, 30, 40);
        return bank.kills();
    }

    /** D1, D3, D4 and D5. */
    @Test
    void transfersTakeEffectOnceAndInOrderThroughKillsAndCrashes() {
        var kills = new AtomicInteger();
        Simulation.explore(100, simulation -> kills.addAndGet(transfers(simulation)));
        assertThat(kills).hasPositiveValue();
    }

    @Test
    void aSeedReplaysItsKills() {
        assertReplays(10, SimulatedDurableTest::transfers);
    }

    private static void deposits(Simulation simulation, boolean withIds) {
        var bank = bank(simulation);
        bank.killAtRandom(3, 30);
        for (int n = 1; n <= 4; n++) {
            String id = "deposit " + n;
            int balance = bank.call(accounts -> (withIds ? accounts.get("ann").withId(id) : accounts.get("ann"))
                    .<Integer>ask(reply -> new Deposit(10, reply)));
            assertThat(balance).isEqualTo(10 * n);
        }
        bank.kill(Duration.ZERO);
        assertThat(entries(bank, "ann")).containsExactly(10, 10, 10, 10);
    }

    /** D2 and D4. */
    @SimulatedTest(schedules = 100)
    void aRepeatedAskGetsTheFirstAnswerAndWhatWasAnsweredIsStored(Simulation simulation) {
        deposits(simulation, true);
    }

    @Test
    void aRetryWithoutAnIdIsCaughtDepositingTwice() {
        assertThatThrownBy(() -> Simulation.explore(200, simulation -> deposits(simulation, false)))
                .hasMessageContainingAll("the process is killed", "but was");
    }

    /** D3. */
    @SimulatedTest(schedules = 100)
    void aTellThatReturnedTrueIsHandledAndOneThatReturnedFalseIsNot(Simulation simulation) {
        var bank = bank(simulation);
        var stored = new ArrayList<Integer>();
        var unknown = new ArrayList<Integer>();
        bank.killAtRandom(3, 20);
        for (int amount = 1; amount <= 6; amount++) {
            try {
                if (bank.app().get("ann").tell(new Credit(amount))) {
                    stored.add(amount);
                }
            } catch (AskException cutOff) {
                unknown.add(amount);
            }
        }

        assertThat(entries(bank, "ann"))
                .doesNotHaveDuplicates()
                .isSorted()
                .filteredOn(amount -> !unknown.contains(amount))
                .isEqualTo(stored);
    }

    @SimulatedTest(schedules = 10)
    void aStoredTimerFiresOnceAfterTwoDaysAlsoIfItFellDueDuringDowntime(Simulation simulation) {
        var bank = bank(simulation);
        bank.app().get("ann").tell(new CreditAfter(Duration.ofDays(2), 1));
        bank.app().get("bob").tell(new CreditAfter(Duration.ofDays(3), 2));
        simulation.advance(Duration.ofDays(2).minusSeconds(1));
        assertThat(entries(bank, "ann")).isEmpty();
        simulation.advance(Duration.ofSeconds(2));
        assertThat(entries(bank, "ann")).containsExactly(1);

        bank.kill(Duration.ofDays(2));
        simulation.advance(Duration.ofDays(30));

        assertThat(entries(bank, "ann")).containsExactly(1);
        assertThat(entries(bank, "bob")).containsExactly(2);
    }

    @SimulatedTest(schedules = 20)
    void aKillRunsNoMoreOfTheProcessAndEndsEveryCallIntoIt(Simulation simulation, Probe<String> probe) {
        var process = SimulatedProcess.start(simulation, (system, _) -> system.spawn(STEPS));
        Pid<Step> before = process.app();
        var answered = before.askAsync(Ping::new, NEVER);
        before.tell(_ -> {
            try {
                probe.pid().tell("entered");
                simulation.sleep(SECOND);
            } finally {
                probe.pid().tell("finally");
            }
        });
        var queued = before.askAsync(Ping::new, NEVER);
        probe.expect("entered");

        simulation.concurrently(
                () -> assertThatThrownBy(() -> before.ask(Ping::new, NEVER)).isInstanceOf(AskException.class),
                () -> process.kill(Duration.ZERO));

        assertThat(answered.join()).isEqualTo("pong");
        assertThatThrownBy(queued::join).hasCauseInstanceOf(AskException.class);
        assertThat(before.tell(new Crash())).isFalse();
        assertThat(process.app().<String>ask(Ping::new)).isEqualTo("pong");
        simulation.advance(Duration.ofMinutes(1));
        probe.expectNothing();
    }

    @Test
    void theChecksCoverTheProcess() {
        assertThatThrownBy(() -> Simulation.replay(
                        1,
                        simulation -> SimulatedProcess.start(simulation, (system, _) -> system.spawn(STEPS))
                                .app()
                                .tell(new Crash())))
                .hasMessageContaining("Unexpected crash");
        assertThatThrownBy(() -> Simulation.replay(
                        1,
                        simulation -> SimulatedProcess.start(simulation, (_, _) -> {
                            throw new IOException("cannot start");
                        })))
                .hasCauseInstanceOf(IOException.class);
    }

    @ActorTest(manualClock = true)
    void theManualClockMovesStoredTimersToo(TestKit kit, @TempDir Path directory) {
        Pid<Message> ann = Durable.open(kit.system(), Store.sqlite(directory.resolve("bank.db")))
                .entities(BANK)
                .get("ann");
        for (int round = 0; round < 10; round++) {
            ann.tell(new CreditAfter(Duration.ofDays(2), round));
            kit.advance(Duration.ofDays(2).minusMillis(1));
            assertThat(ann.ask(Statement::new).entries()).hasSize(round);

            kit.advance(Duration.ofMillis(1));
            assertThat(ann.ask(Statement::new).entries()).hasSize(round + 1);
        }
    }
}
