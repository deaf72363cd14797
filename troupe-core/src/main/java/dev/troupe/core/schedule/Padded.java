package dev.troupe.core.schedule;

/**
 * Keeps a subclass's fields off the cache line of the object that the collector puts before it. It is for an object
 * that one thread writes for every message.
 */
@SuppressWarnings("MultiVariableDeclaration")
public abstract class Padded {
    int padding0; // fills the gap after the header, where a subclass's field would otherwise go
    long padding1, padding2, padding3, padding4, padding5, padding6, padding7;

    /** Creates the padding. */
    protected Padded() {}
}
