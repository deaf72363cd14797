package dev.troupe.examples.bank;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.examples.console.Inspection;
import dev.troupe.examples.console.Report;
import dev.troupe.examples.console.Scratch;
import dev.troupe.fixtures.ChildJvm;
import dev.troupe.fixtures.ScratchPostgres;
import java.io.IOException;
import java.util.BitSet;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Moves money between durable accounts, kills the process half-way, starts it again, and audits the books. */
@Command(
        name = "bank",
        description = "Transfers between durable accounts, with a kill -9 half-way.",
        showDefaultValues = true)
public final class BankDemo implements Callable<Integer> {
    @Option(names = "--transfers", description = "Transfers in all.")
    private int transfers = 50_000;

    @Option(names = "--postgres", description = "Use a scratch PostgreSQL server in place of SQLite.")
    private boolean postgres;

    @Mixin
    private final Inspection inspection = new Inspection();

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    private CommandSpec command;

    private final BitSet paid = new BitSet();
    private final BitSet refused = new BitSet();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (transfers < 2) {
            throw new ParameterException(command.commandLine(), "--transfers must be at least 2.");
        }
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.com.zaxxer", "warn");
        var report = new Report(command.commandLine().getOut());
        if (postgres) {
            try (var server = ScratchPostgres.start()) {
                return run(report, server.url());
            }
        }
        try (var scratch = new Scratch()) {
            return run(report, scratch.store().toString());
        }
    }

    private int run(Report report, String store) throws InterruptedException {
        report.print(
                "%,d transfers between %d accounts on %s, with every commit synced.%n",
                transfers, Branch.ACCOUNTS, postgres ? "PostgreSQL" : "SQLite");
        try (var first = branch(store, 0)) {
            for (int answers = 0; answers < transfers / 2; answers++) {
                first.await(BankDemo::isAnswer);
            }
            first.kill();
            note(first);
            report.print(
                    "kill -9 %d, after %,d answers.", first.pid(), answered().cardinality());
        }

        int doubtful = answered().nextClearBit(0);
        report.print("A new process sends everything from transfer %,d again, under the same ids.", doubtful);
        long start = System.nanoTime();
        try (var second = branch(store, doubtful)) {
            if (doubtful < transfers) {
                second.await(BankDemo::isAnswer);
                report.print(
                        "It answers after %.1f s%s.",
                        (System.nanoTime() - start) / 1e9, postgres ? ", once the old lease has run out" : "");
            }
            for (int answers = doubtful + 1; answers < transfers; answers++) {
                second.await(BankDemo::isAnswer);
            }
            second.awaitExit();
            note(second);
        }
        report.print("%,d were paid, and %,d refused for lack of funds.%n", paid.cardinality(), refused.cardinality());
        return audit(report, store);
    }

    private ChildJvm branch(String store, int first) {
        return ChildJvm.start(Branch.class, store, Integer.toString(first), Integer.toString(transfers));
    }

    private static boolean isAnswer(String line) {
        return line.startsWith("paid ") || line.startsWith("refused ");
    }

    private void note(ChildJvm branch) {
        branch.lines().stream()
                .filter(BankDemo::isAnswer)
                .forEach(line -> (line.startsWith("paid") ? paid : refused)
                        .set(Integer.parseInt(line.substring(line.indexOf(' ') + 1))));
    }

    private BitSet answered() {
        var answered = (BitSet) paid.clone();
        answered.or(refused);
        return answered;
    }

    private int audit(Report report, String store) throws InterruptedException {
        int[] debits = new int[transfers];
        int[] credits = new int[transfers];
        long money = 0;
        try (var system = ActorSystem.create("audit")) {
            inspection.open(system);
            DurableEntities<Account.Order> accounts =
                    Durable.open(system, Branch.store(store)).entities(Account.TYPE);
            for (int account = 0; account < Branch.ACCOUNTS; account++) {
                money += accounts.get("a" + account)
                        .<Long>ask(Account.Balance::new); // after any deposit that is still stored
                for (var recorded : accounts.history("a" + account, Account.Entry.class, 0, Integer.MAX_VALUE)) {
                    (recorded.event().amount() < 0 ? debits : credits)
                            [recorded.event().number()]++;
                }
            }
            inspection.hold();
        }
        report.check(
                "transfers have one answer, the same before and after the kill",
                IntStream.range(0, transfers)
                        .filter(n -> paid.get(n) != refused.get(n))
                        .count(),
                transfers);
        report.check(
                "payments have one debit and one credit",
                paid.stream().filter(n -> debits[n] == 1 && credits[n] == 1).count(),
                paid.cardinality());
        report.check(
                "refusals have neither",
                refused.stream().filter(n -> debits[n] + credits[n] == 0).count(),
                refused.cardinality());
        report.check("in money is still there", money, Branch.ACCOUNTS * Account.OPENING_BALANCE);
        return report.conclude("Every transfer took effect exactly once.");
    }
}
