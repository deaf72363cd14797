package dev.troupe.durable;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Bank.Credited;
import dev.troupe.durable.Bank.Debited;
import dev.troupe.fixtures.ChildJvm;
import dev.troupe.fixtures.ScratchPostgres;
import dev.troupe.fixtures.TcpProxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** D1 to D4 and D7 under kill -9: every acknowledged transfer takes effect exactly once, and none takes effect twice. */
class KillTest {
    private static final long TRANSFERS_PER_PROCESS = 1_000_000;

    private final long seed = new Random().nextLong();
    private final Random random = new Random(seed);
    private final Set<Long> tried = new TreeSet<>();
    private final Set<Long> acknowledged = new TreeSet<>();
    private int processes;

    @BeforeEach
    void printSeed() {
        System.out.println("Seed: " + seed);
    }

    @ParameterizedTest
    @EnumSource
    void killedAtRandomPoints(TestStore.Kind kind, @TempDir Path directory) {
        try (TestStore store = kind.create(directory)) {
            for (int kill = 0; kill < 4; kill++) {
                runAndKill(store.url(), bank -> {
                    awaitTransfers(bank);
                    if (processes == 1 && kind == TestStore.Kind.SQLITE) {
                        assertRefused(store, bank);
                    }
                });
            }
            audit(store);
        }
    }

    @Test
    void killedWhilePostgresCrashesAndRestarts() {
        try (var server = ScratchPostgres.start()) {
            runAndKill(server.url(), bank -> {
                for (int restart = 0; restart < 2; restart++) {
                    awaitTransfers(bank);
                    server.restart();
                }
                awaitTransfers(bank);
                server.crash();
            });
            server.resume();
            runAndKill(server.url(), this::awaitTransfers);
            audit(new TestStore(server.url(), () -> {}));
        }
    }

    @Test
    void killedWhileAProxyCutsConnectionsInMidCommit(@TempDir Path directory) {
        try (TestStore store = TestStore.Kind.POSTGRES.create(directory);
                var proxy = TcpProxy.to(store.url())) {
            // Only a commit holds an event, so these requests reach the server and their outcome never comes back.
            var dice = new Random(seed);
            proxy.loseRepliesTo(request -> new String(request, ISO_8859_1).contains("Debited") && dice.nextInt(8) == 0);
            for (int kill = 0; kill < 2; kill++) {
                runAndKill(proxy.reroute(store.url()), bank -> {
                    for (int enough = proxy.lostReplies() + 10; proxy.lostReplies() < enough; proxy.cut()) {
                        awaitTransfers(bank);
                    }
                });
            }
            audit(store);
        }
    }

    private void assertRefused(TestStore store, ChildJvm holder) {
        try (var system = ActorSystem.create("second")) {
            assertThatThrownBy(() -> Durable.open(system, store.store()))
                    .hasMessageContainingAll("in use", "bank", Long.toString(holder.pid()));
        }
    }

    /** Waits for a random number of acknowledgements from now on. */
    private void awaitTransfers(ChildJvm bank) {
        long wanted =
                bank.lines().stream().filter(line -> line.startsWith("ack ")).count() + 20 + random.nextInt(200);
        WithDiaries.eventually(() -> assertThat(bank.lines().stream()
                        .filter(line -> line.startsWith("ack "))
                        .count())
                .as(() -> String.join("\n", bank.lines()))
                .isGreaterThanOrEqualTo(wanted));
    }

    /** The process first tries again whatever is in doubt, as a client would. It never repeats what was acknowledged. */
    private void runAndKill(String url, Consumer<ChildJvm> meanwhile) {
        var arguments = new ArrayList<>(List.of(url, Long.toString(++processes * TRANSFERS_PER_PROCESS)));
        tried.stream()
                .filter(transfer -> !acknowledged.contains(transfer) && Bank.Way.of(transfer) != Bank.Way.PLAIN_TELL)
                .forEach(transfer -> arguments.add(transfer.toString()));
        try (var bank = ChildJvm.start(Bank.class, arguments.toArray(String[]::new))) {
            meanwhile.accept(bank);
            bank.kill();
            for (String line : bank.lines()) {
                assertThat(line).as("an outage only delays").matches("(try|ack) \\d+");
                (line.startsWith("try") ? tried : acknowledged).add(Long.parseLong(line.substring(4)));
            }
        }
    }

    private void audit(TestStore store) {
        try (var system = ActorSystem.create("audit")) {
            var accounts = Durable.open(system, store.store()).entities(Bank.TYPE);
            WithDiaries.eventually(() -> assertThat(store.sql(
                            "SELECT (SELECT count(*) FROM troupe_mail) + (SELECT count(*) FROM troupe_timer)"))
                    .isZero());

            var debits = new HashMap<String, List<Long>>();
            var credits = new HashMap<String, List<Long>>();
            long money = 0;
            for (int account = 0; account < Bank.ACCOUNTS; account++) {
                String id = "a" + account;
                for (var recorded : accounts.history(id, Bank.Entry.class, 0, Integer.MAX_VALUE)) {
                    switch (recorded.event()) {
                        case Debited debit ->
                            debits.computeIfAbsent(id + " to " + debit.to(), _ -> new ArrayList<>())
                                    .add(debit.transfer());
                        case Credited credit ->
                            credits.computeIfAbsent(credit.from() + " to " + id, _ -> new ArrayList<>())
                                    .add(credit.transfer());
                    }
                }
                money += accounts.get(id).<Long>ask(Bank.Balance::new);
            }

            List<Long> paid = debits.values().stream().flatMap(List::stream).toList();
            Set<Long> distinct = new TreeSet<>(paid);
            assertThat(paid).as("none twice").hasSameSizeAs(distinct);
            assertThat(acknowledged).as("none lost").isNotEmpty().allMatch(distinct::contains);
            assertThat(distinct).as("none invented").allMatch(tried::contains);
            assertThat(credits).as("each debit has its credit, in order").isEqualTo(debits);
            assertThat(money).isEqualTo(Bank.ACCOUNTS * Bank.OPENING_BALANCE);
            assertThat(accounts.deadLetters(0, 1)).isEmpty();
        }
    }
}
