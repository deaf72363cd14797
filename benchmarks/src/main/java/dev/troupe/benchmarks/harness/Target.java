package dev.troupe.benchmarks.harness;

/** What Troupe aims at in a row. */
public sealed interface Target {
    /** No target. */
    Target NONE = new None();

    /** At least this many times better than the best peer. */
    static Target times(double ratio) {
        return new Times(ratio);
    }

    /** This figure or a better one, in the row's unit. */
    static Target figure(double limit) {
        return new Figure(limit);
    }

    /** See {@link #NONE}. */
    record None() implements Target {}

    /** See {@link #times}. */
    record Times(double ratio) implements Target {}

    /** See {@link #figure}. */
    record Figure(double limit) implements Target {}
}
