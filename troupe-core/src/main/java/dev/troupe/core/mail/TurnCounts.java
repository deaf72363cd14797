package dev.troupe.core.mail;

/** The turns of one type of actors on one runner. Only that runner writes it; readers accept a stale count. */
@SuppressWarnings("MultiVariableDeclaration") // the margins
final class TurnCounts extends Sampler {
    final ActorType type;
    long handled;

    /** How many turns the running one stands for, if it is being timed. */
    long weight;

    long startedNanos;

    /** Keeps the next object off these fields' cache line. Fields of one size are laid out in their order. */
    long margin8, margin9, margin10, margin11, margin12, margin13, margin14;

    TurnCounts(ActorType type) {
        this.type = type;
    }
}
