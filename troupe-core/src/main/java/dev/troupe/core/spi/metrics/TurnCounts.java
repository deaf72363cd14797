package dev.troupe.core.spi.metrics;

/** The turns of one type of actors on one runner. Only that runner writes it; readers accept a stale count. */
@SuppressWarnings("MultiVariableDeclaration") // the padding
final class TurnCounts extends Sampler {
    final ActorType type;
    long handled;

    /** How many turns the running one stands for, if it is being timed. */
    long weight;

    long startedNanos;

    /** Keeps the next object off these fields' cache line. Fields of one size are laid out in their order. */
    long padding8, padding9, padding10, padding11, padding12, padding13, padding14;

    TurnCounts(ActorType type) {
        this.type = type;
    }
}
