package dev.troupe.testkit;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.testkit.simulate.Machine;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One simulated process through its kills and restarts. Each start has a machine and an actor system of its own. Only the
 * thread that has the baton uses it.
 *
 * @param <A> what the application gives the test to work with
 */
final class ProcessLifetimes<A> {
    /** What the process does at each start. */
    interface Starter<A> {
        /** Returns the application, or null if the process has been killed and must run no further. */
        @Nullable
        A start(ActorSystem system, Machine machine) throws Exception;
    }

    /** From one start to the next kill. */
    static final class Lifetime<A> {
        final Machine machine = new Machine();

        @Nullable
        ActorSystem system;

        @Nullable
        A app;
    }

    private final Simulation simulation;
    private final String name;
    private final Starter<A> starter;
    private Lifetime<A> current = new Lifetime<>();

    ProcessLifetimes(Simulation simulation, String name, Starter<A> starter) {
        this.simulation = simulation;
        this.name = name;
        this.starter = starter;
    }

    Lifetime<A> current() {
        simulation.baton.enter();
        return current;
    }

    /** Ends the present lifetime as {@code kill -9} would. */
    void kill() {
        current().machine.kill();
        current = new Lifetime<>();
        simulation.processesChanged();
    }

    /** Starts the process after a downtime, unless it is killed first. */
    void start(Duration downtime) {
        Lifetime<A> next = current();
        simulation.baton.fork(next.machine, "the main thread of " + name, () -> {
            simulation.sleep(downtime);
            ActorSystem system = simulation.startProcess(name, next.machine);
            next.system = system;
            next.app = starter.start(system, next.machine);
            simulation.processesChanged();
            return true;
        });
    }

    /** Blocks until the process is up, and returns the application. */
    A app() {
        simulation.await(() -> current.app != null);
        return Objects.requireNonNull(current.app);
    }

    /** Has the simulation's injected crashes reach the durable actors of a process, just after their handlers. */
    static void injectCrashes(Simulation simulation, Durable durable) {
        DurableExtension.of(durable).afterEachHandler(actor -> simulation.maybeCrash(actor.getClass()));
    }
}
