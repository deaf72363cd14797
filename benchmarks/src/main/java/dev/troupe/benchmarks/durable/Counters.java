package dev.troupe.benchmarks.durable;

/** Durable entities that count their events. Each call blocks until it is stored. */
interface Counters extends Counted {
    /** Stores some events in one turn, and returns how many the entity has then. */
    long add(String entity, String text, int events);

    @Override
    default long count(String entity) {
        return add(entity, "", 0);
    }
}
