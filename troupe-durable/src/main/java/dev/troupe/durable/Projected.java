package dev.troupe.durable;

import java.time.Instant;

/**
 * A stored event, as a {@link Projector} or a {@link SqlProjector} gets it.
 *
 * @param id the entity's id
 * @param seq its place in that entity's history, counted from 1, and from 1 again after a delete
 * @param commit a number that rises from one commit to the next, and that events stored together share
 * @param at when it was committed, by the clock of the node that wrote it
 * @param event the event
 * @param <E> the events
 */
public record Projected<E>(String id, long seq, long commit, Instant at, E event) {
    /**
     * Returns a key for deduplication. Store it with your row, and skip events whose version is not greater. It has 38
     * digits, to be compared as text. It is the same at every delivery, and rises for an id, also across a delete.
     */
    public String version() {
        return digits(commit) + digits(seq);
    }

    /** Returns whether this is the entity's first event. Anything that is known of its id is then from before a delete. */
    public boolean isFirst() {
        return seq == 1;
    }

    private static String digits(long number) {
        String text = Long.toString(number);
        return "0".repeat(19 - text.length()) + text;
    }
}
