package dev.troupe.testkit;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.Durable;
import dev.troupe.testkit.simulate.SimulatedDisk;
import java.time.Duration;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * An application with durable actors or workflows, inside a {@link Simulation}, that can be killed as by {@code kill
 * -9} and then starts again on the same store. The store is SQLite in memory. It needs {@code troupe-durable}.
 *
 * <p>The test, and the simulation's own system, stand outside the process. A call into it that a kill cuts off throws
 * an {@code AskException}, and the addresses from before a kill refuse all mail.
 *
 * <!-- given: Simulation simulation; record Deposit(long cents, Reply<Long> reply) {} EntityType<Deposit> accountType -->
 * {@snippet :
 * var bank = SimulatedProcess.start(simulation, (system, durable) -> durable.entities(accountType));
 * bank.killAtRandom(3, 20);
 *
 * long balance = bank.call(accounts -> accounts.get("ada").withId("deposit-1").ask(reply -> new Deposit(5, reply)));
 *
 * assertEquals(5, balance);
 * }
 *
 * @param <A> what the application gives the test to work with
 */
public final class SimulatedProcess<A> {
    private static final Duration DOWNTIME = Duration.ofSeconds(1);

    static {
        TestKit.initialize("dev.troupe.durable.spi.DurableTestKitExports");
    }

    private final Simulation simulation;
    private final ProcessLifetimes<A> lifetimes;
    private final RandomGenerator random;

    // Only the thread that has the baton.

    private Runnable spare = () -> {}; // calls off the next random kill
    private int kills;

    /** What the application does at each start. */
    @FunctionalInterface
    @SuppressWarnings("exports") // a transitive requirement would make every user compile against the durable module
    public interface Main<A> {
        /** Registers entity types and workflows, and returns what the test needs of them. */
        A start(ActorSystem system, Durable durable) throws Exception;
    }

    private SimulatedProcess(Simulation simulation, Main<A> main) {
        this.simulation = simulation;
        Objects.requireNonNull(main, "The main function is null");
        random = new SplittableRandom(simulation.random().nextLong());
        var disk = new SimulatedDisk(simulation.baton);
        simulation.afterwards(disk::close);
        simulation.beforeClose(this::shutDown);
        lifetimes = new ProcessLifetimes<>(simulation, "process", (system, machine) -> {
            Durable durable = Durable.open(system, disk.storeFor(machine));
            ProcessLifetimes.injectCrashes(simulation, durable);
            return Objects.requireNonNull(main.start(system, durable), "The main function returned null");
        });
        lifetimes.start(Duration.ZERO);
    }

    /** Starts a process on an empty store. It closes with the simulation, whose checks cover its actors too. */
    public static <A> SimulatedProcess<A> start(Simulation simulation, Main<A> main) {
        return new SimulatedProcess<>(simulation, main);
    }

    /** Blocks until the process is up, and returns what its main function returned this time. */
    public A app() {
        return lifetimes.app();
    }

    /**
     * Uses the application as a client that retries would: if the process is killed before the call ends, it is made
     * again after the restart. So give its messages ids (<a href="{@docRoot}/index.html#D4">D4</a>).
     */
    public <R extends @Nullable Object> R call(Function<? super A, R> call) {
        while (true) {
            A app = app();
            int before = kills;
            try {
                R result = call.apply(app);
                if (kills() == before) {
                    return result;
                }
            } catch (RuntimeException e) {
                if (kills() == before) {
                    throw e;
                }
            }
        }
    }

    /** Like {@link #call}, with no result. */
    public void run(Consumer<? super A> call) {
        call(app -> {
            call.accept(app);
            return true;
        });
    }

    /** Kills the process now. None of its threads runs any further, and it starts again after the downtime. */
    public void kill(Duration downtime) {
        Target.nanos(downtime, "downtime");
        simulation.baton.enter();
        kills++;
        simulation.note("the process is killed");
        lifetimes.kill();
        lifetimes.start(downtime);
    }

    /**
     * Kills the process this many times, at random moments from now on, also while it starts or recovers. It is down
     * for up to a second each time. This replaces the kills that are left from an earlier call, so 0 ends them.
     *
     * @param meanSteps how many steps of the simulation lie between two kills on average; a durable ask takes about ten
     * @throws IllegalArgumentException if the count is negative or the mean is not positive
     */
    public void killAtRandom(int count, int meanSteps) {
        if (count < 0 || meanSteps < 1) {
            throw new IllegalArgumentException(
                    "Random kills need count >= 0 and meanSteps >= 1, but got " + count + " and " + meanSteps);
        }
        simulation.baton.enter();
        spare.run();
        if (count > 0) {
            spare = simulation.baton.afterSteps(1 + (long) (random.nextExponential() * meanSteps), () -> {
                kill(Duration.ofNanos(random.nextLong(DOWNTIME.toNanos())));
                killAtRandom(count - 1, meanSteps);
            });
        }
    }

    /** Returns how often the process has been killed. */
    public int kills() {
        simulation.baton.enter();
        return kills;
    }

    private void shutDown() {
        killAtRandom(0, 1);
        app();
        Objects.requireNonNull(lifetimes.current().system).close();
    }
}
