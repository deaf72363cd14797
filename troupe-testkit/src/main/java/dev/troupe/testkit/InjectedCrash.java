package dev.troupe.testkit;

/** What a supervisor sees when a {@link Simulation} crashes its actor. It has no stack trace. */
public final class InjectedCrash extends RuntimeException {
    InjectedCrash() {
        super("The simulation crashed this turn", null, false, false);
    }
}
