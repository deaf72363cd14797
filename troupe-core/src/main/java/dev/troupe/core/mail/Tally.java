package dev.troupe.core.mail;

/** The turns of one type of actors on one runner. Only that runner writes it; readers accept a stale count. */
final class Tally extends Sampler {
    final ActorType type;
    long handled;

    /** How many turns the running one stands for, or 0 if it is not being timed. */
    int weight;

    long startedNanos;

    Tally(ActorType type) {
        this.type = type;
    }
}
