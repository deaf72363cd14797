package dev.troupe.examples;

import dev.troupe.examples.bank.BankDemo;
import dev.troupe.examples.cluster.ClusterDemo;
import dev.troupe.examples.conversations.demo.ConversationsDemo;
import dev.troupe.examples.logins.LoginDemo;
import dev.troupe.examples.orders.demo.OrdersDemo;
import dev.troupe.examples.twins.TwinsDemo;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The command behind {@code ./run demo}. A demo is a picocli command in a package of its own, listed here. */
@Command(
        name = "./run demo",
        description = "Runs a demo; with no name, " + Demos.DEFAULT + ".",
        subcommands = {
            BankDemo.class,
            ClusterDemo.class,
            ConversationsDemo.class,
            LoginDemo.class,
            OrdersDemo.class,
            TwinsDemo.class,
        })
public final class Demos {
    static final String DEFAULT = "orders";

    @SuppressWarnings("UnusedVariable") // picocli reads it
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    private boolean help;

    private Demos() {}

    /** Exits with 1 if the demo's audit fails, and with 2 on bad arguments. */
    public static void main(String[] args) {
        System.exit(run(new PrintWriter(System.out, true, System.out.charset()), args));
    }

    /** Runs a demo, and returns its exit code. */
    public static int run(PrintWriter out, String... args) {
        var arguments = new ArrayList<>(List.of(args));
        if (args.length == 0
                || (args[0].startsWith("-") && !List.of("-h", "--help").contains(args[0]))) {
            arguments.addFirst(DEFAULT);
        }
        return new CommandLine(new Demos()).setOut(out).execute(arguments.toArray(String[]::new));
    }
}
