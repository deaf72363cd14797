package dev.troupe.examples.console;

import dev.troupe.ActorSystem;
import dev.troupe.inspector.Inspector;
import java.io.Console;
import java.util.Scanner;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --inspect} option, which every demo mixes in. Without it, these methods do nothing. */
public final class Inspection {
    @Option(
            names = "--inspect",
            arity = "0..1",
            paramLabel = "PORT",
            fallbackValue = "" + Inspector.DEFAULT_PORT,
            description = "Serve the inspector's live page on loopback, at ${FALLBACK-VALUE} unless a port is given.")
    private @Nullable Integer port;

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it
    private CommandSpec command;

    private boolean opened;

    /** Returns whether the option was given. */
    public boolean isOn() {
        return port != null;
    }

    /** Starts an inspector on a system. The first time, at a terminal, it blocks until the user is ready to watch. */
    @SuppressWarnings("SystemConsoleNull") // since JDK 25 it is null again without a terminal
    public void open(ActorSystem system) {
        if (port == null) {
            return;
        }
        say("The inspector is at " + Inspector.start(system, port).uri());
        Console terminal = System.console();
        if (!opened && terminal != null) {
            terminal.readLine("Open it, and then press Enter to start. ");
        }
        opened = true;
    }

    /** Keeps the page up after the work is done: blocks until a line is entered, or if there is no input, for good. */
    public void hold() throws InterruptedException {
        if (port != null) {
            say("The work is done, and the inspector stays up. Press Enter to go on, or Ctrl-C to stop.");
            if (!new Scanner(System.in, System.out.charset()).hasNextLine()) {
                new CountDownLatch(1).await();
            }
        }
    }

    private void say(String line) {
        command.commandLine().getOut().println(line);
    }
}
