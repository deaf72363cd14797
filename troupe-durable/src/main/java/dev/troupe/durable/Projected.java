package dev.troupe.durable;

import java.time.Instant;

/**
 * A stored event, as a {@link Projector} gets it.
 *
 * @param id the entity's id
 * @param seq its place in that entity's history, counted from 1
 * @param at when it was committed, by the clock of the node that wrote it
 * @param event the event
 * @param <E> the events
 */
public record Projected<E>(String id, long seq, Instant at, E event) {}
