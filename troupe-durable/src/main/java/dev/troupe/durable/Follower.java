package dev.troupe.durable;

import java.time.Duration;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * Gives what is stored, and then what comes, in order and with no gap or repeat. It reads the store at its own pace, so
 * it works on any node, and a slow one holds up nobody. It holds no resource, and needs no closing. One thread uses it
 * at a time.
 *
 * {@snippet :
 * <E> void print(Follower<Recorded<E>> events) {
 *     while (true) {
 *         if (!events.await(Duration.ofSeconds(15))) {
 *             IO.println("still waiting");
 *         } else if (events.hasNext()) {
 *             IO.println(events.next());
 *         } else {
 *             return;                  // the entity was deleted
 *         }
 *     }
 * }
 * }
 *
 * <p>Its methods throw {@link StoreException} at an interrupt, at a record that cannot be read, or if the store is
 * closed or does not answer within the system's ask timeout. The follower keeps its place, so the call can be repeated.
 *
 * @param <V> what it gives
 */
public interface Follower<V> extends Iterator<V> {
    /**
     * Blocks until there is a next value or the sequence has ended, so that {@link #hasNext} will not block.
     *
     * @return false at the timeout
     */
    boolean await(Duration timeout);

    /** Blocks until there is a next value, or returns false once the sequence has ended. */
    @Override
    boolean hasNext();

    /** Returns the remaining values as a stream, which blocks as {@link #hasNext} does. */
    default Stream<V> stream() {
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(this, Spliterator.ORDERED), false);
    }
}
