package dev.troupe.lincheck;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import dev.troupe.core.mailbox.Mailbox;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.StressOptions;

/** The two ways to search. {@code -Dlincheck.effort=20} tries twenty times as many scenarios. */
final class Searches {
    private static final int EFFORT = Integer.getInteger("lincheck.effort", 1);

    private Searches() {}

    /** Switches threads at chosen reads and writes, so it reaches orders that real threads almost never do. */
    static ModelCheckingOptions modelChecking(int scenarios, int ordersEach) {
        return new ModelCheckingOptions()
                // A bounded spin that touches nothing, which Lincheck would take for a livelock.
                .addGuarantee(
                        forClasses(Mailbox.class.getName()).methods("giveWay").ignore())
                .iterations(scenarios * EFFORT)
                .invocationsPerIteration(ordersEach)
                .threads(3)
                .actorsPerThread(2)
                .actorsBefore(3)
                .actorsAfter(2);
    }

    /** Runs real threads, so it sees what the processor and the compiler reorder. */
    static StressOptions stress(int scenarios, int runsEach) {
        return new StressOptions()
                .iterations(scenarios * EFFORT)
                .invocationsPerIteration(runsEach)
                .threads(2)
                .actorsPerThread(4)
                .actorsBefore(2)
                .actorsAfter(2);
    }
}
