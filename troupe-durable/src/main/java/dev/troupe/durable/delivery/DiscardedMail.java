package dev.troupe.durable.delivery;

import dev.troupe.durable.spi.TypeInspection.MessageKey;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Marks on the stored messages of one type that an operator is discarding. An entity may have read them already, so it
 * checks for a mark before it handles one. Any thread may call it.
 *
 * <p>I1: an entity publishes {@link Inbox#inHand} and then reads the mark, while the operator's thread sets the mark and
 * then reads {@code inHand}. So at least one of them sees the other.
 */
public final class DiscardedMail {
    private final Map<MessageKey, Boolean> marks = new ConcurrentHashMap<>(); // whether the entity has dropped it

    /** Creates it with no marks. */
    public DiscardedMail() {}

    /** Marks a message, and returns false if it was marked already. */
    public boolean mark(MessageKey message) {
        return marks.putIfAbsent(message, false) == null;
    }

    /** Takes a mark back and returns true, unless the entity has dropped the message. */
    public boolean spare(MessageKey message) {
        return marks.remove(message, false);
    }

    /** Returns whether the entity has come to a marked message, and dropped it. */
    public boolean wasDropped(MessageKey message) {
        return marks.getOrDefault(message, false);
    }

    /** Removes a mark. */
    public void unmark(MessageKey message) {
        marks.remove(message);
    }

    /** Returns whether a message is marked, in which case its entity must drop it. */
    boolean drops(String entity, long id) {
        return !marks.isEmpty() && marks.replace(new MessageKey(entity, id), true) != null;
    }
}
