package dev.troupe.workflow.history;

/**
 * A value that a run publishes.
 *
 * @param kind the stored name of its class, by which a follower of another class passes it over
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Publication(String kind, byte[] value) {}
