package dev.troupe.workflow.history;

/**
 * A value that a run publishes.
 *
 * @param kind the stored name of its class, by which a follower of another class passes it over; then a mark for each of
 *     its sealed interfaces, by which an older follower of one of those knows that it must not
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Publication(String kind, byte[] value) {}
