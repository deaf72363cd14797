package dev.troupe.workflow;

import java.util.Optional;

/**
 * An item of a run's stream, which {@link Run#follow} gives.
 *
 * <!-- given: Run<Void> run; record Token(String text) {} -->
 * {@snippet :
 * var answer = new TreeMap<Long, Token>();
 * run.follow(Token.class, 0).forEachRemaining(update -> {
 *     switch (update) {
 *         case RunUpdate.Value<Token> token -> answer.put(token.offset(), token.value());
 *         case RunUpdate.Withdrawn<Token> retry -> answer.tailMap(retry.fromOffset()).clear();
 *     }
 * });
 * }
 *
 * @param <T> the class of the values
 */
public sealed interface RunUpdate<T> {
    /** Returns its place in the run's stream, counted from 1. It suits the {@code id} of a server-sent event. */
    long offset();

    /**
     * A value that the run has published.
     *
     * @param offset its place in the stream
     * @param value what was published
     * @param step the step that published it; empty for the method
     * @param <T> its class
     */
    record Value<T>(long offset, T value, Optional<String> step) implements RunUpdate<T> {}

    /**
     * A step is being attempted again, and what its last attempt published no longer holds.
     *
     * @param offset its place in the stream
     * @param step the step whose values are withdrawn
     * @param fromOffset the offset of the first of them; all of the step's values from there to here are withdrawn
     * @param <T> the class of the values
     */
    record Withdrawn<T>(long offset, String step, long fromOffset) implements RunUpdate<T> {}
}
