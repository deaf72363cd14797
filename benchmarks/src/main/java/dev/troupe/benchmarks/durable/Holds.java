package dev.troupe.benchmarks.durable;

/** Durable entities whose events are cargo. Their state is a count and the first cargo, saved every 1,000 events. */
public interface Holds extends Counted {
    /** The state. */
    record Loaded(long count, Cargo first) {
        static final Loaded EMPTY = new Loaded(0, Cargo.NONE);

        Loaded with(Cargo cargo) {
            return new Loaded(count + 1, count == 0 ? cargo : first);
        }
    }

    /** Stores one event, and blocks until that is done. */
    void load(String entity, Cargo cargo);
}
