package dev.troupe.durable;

import dev.troupe.Pid;
import java.time.Duration;

/**
 * The address of a durable actor: a type and an id. It stays valid across restarts of the process, so events and state
 * may hold it (<a href="{@docRoot}/index.html#D8">D8</a>). Tells are stored, and asks are not.
 *
 * <!-- given: record Charge(long cents, Reply<Boolean> paid) {} DurablePid<Charge> account; -->
 * {@snippet :
 * // Safe to repeat after a timeout or a crash: the charge takes effect once, and a repeat gets the first answer.
 * boolean paid = account.withId("invoice-17").ask(reply -> new Charge(4900, reply));
 * }
 *
 * @param <T> the messages that the actor takes
 */
public interface DurablePid<T> extends Pid<T> {
    /**
     * Stores a message. Outside a durable turn this blocks until the commit, and waits out a database outage
     * (<a href="{@docRoot}/index.html#D3">D3</a>). In a durable turn, or in {@link Durable#within}, it returns without
     * a commit, and the message is stored with that turn or transaction (<a href="{@docRoot}/index.html#D1">D1</a>,
     * <a href="{@docRoot}/index.html#D10">D10</a>).
     *
     * @return true if the message will be handled, however soon the process dies; false if it is not stored
     * @throws StoreException if nobody knows whether it is stored; a message {@linkplain #withId with an id} can then
     *     be sent again
     * @throws IllegalArgumentException if it cannot be encoded, or its id was used for other content
     */
    @Override
    boolean tell(T message);

    /**
     * Like {@link #tell(Object)}, with a limit on the wait.
     *
     * @param maxWait how long to wait for room; the commit itself may take this long or 5 s, whichever is more
     */
    @Override
    boolean tell(T message, Duration maxWait);

    /** Returns the name of the entity's type. */
    String type();

    /** Returns the entity's id. */
    String id();

    /**
     * Returns an address whose messages carry this id, so that sending one again has no second effect, and a repeated
     * ask gets the first reply (<a href="{@docRoot}/index.html#D4">D4</a>).
     *
     * @param messageId 1 to 255 characters of any Unicode text
     * @throws IllegalArgumentException if it is empty, too long or holds half of a surrogate pair
     */
    Pid<T> withId(String messageId);
}
