package dev.troupe.durable;

import java.time.Instant;

/**
 * A stored event.
 *
 * @param seq its place in its entity's history, counted from 1
 * @param at when it was committed, by the clock of the node that wrote it
 * @param event the event
 * @param <E> the events
 */
public record Recorded<E>(long seq, Instant at, E event) {}
