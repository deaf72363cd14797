package dev.troupe.durable;

import dev.troupe.Pid;

/**
 * The address of a durable actor: a type and an id. It stays valid across restarts of the process, so events and state
 * may hold it (D8).
 *
 * <p>Outside a durable turn, {@code tell} blocks until the message is stored. True means that it will be handled, false
 * that it was not stored, and an unknown outcome throws (D3). Inside a durable turn, {@code tell} returns at once and the
 * message is stored with the turn (D1). Asks are not stored.
 *
 * @param <T> the messages that the actor takes
 */
public interface DurablePid<T> extends Pid<T> {
    /** Returns the name of the entity's type. */
    String type();

    /** Returns the entity's id. */
    String id();

    /**
     * Returns an address whose messages carry this id, so that sending one again has no second effect, and a repeated ask
     * gets the first reply (D4).
     *
     * @param messageId 1 to 255 characters of any Unicode text
     * @throws IllegalArgumentException if it is empty, too long or holds half of a surrogate pair
     */
    Pid<T> withId(String messageId);
}
