package dev.troupe.benchmarks.engine;

/** An actor. */
@FunctionalInterface
public interface Handler<T> {
    /** Handles one message. */
    void receive(Scope<T> scope, T message) throws Exception;

    /** Runs before the first message. */
    default void started(Scope<T> scope) {}
}
