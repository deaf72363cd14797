package dev.troupe.workflow.history;

/**
 * Where in the method its last stored value was published.
 *
 * @param position how many calls the method had made, counting each {@code first} but no marker
 * @param results how many results it had been given since the last of those calls
 * @param count how many values it had published since then, this one included
 * @param hash of the value's bytes
 */
public record PublishMark(int position, int results, int count, int hash) {}
