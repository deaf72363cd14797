package dev.troupe;

import java.util.List;
import java.util.function.Consumer;

/**
 * The messages that a system did not handle (<a href="{@docRoot}/index.html#G3">G3</a>). No method blocks.
 *
 * <!-- given: ActorSystem system -->
 * {@snippet :
 * system.deadLetters().subscribe(letter -> IO.println(letter.reason() + " at " + letter.target()));
 * }
 */
public interface DeadLetters {
    /** Returns how many there have been. */
    long count();

    /**
     * Returns the latest, up to 1,000, oldest first. They keep no message or cause of more than about 8 kB alive. Once
     * the garbage collector has freed one, the message is a {@link DeadLetter.Omitted}, and the cause is a copy of its
     * text and frames.
     */
    List<DeadLetter> recent();

    /**
     * Passes each later dead letter to a listener, in order, on a thread of its own. A listener never slows an actor:
     * when it is 100,000 letters behind, it misses further ones. So it may for large letters, and those
     * beyond 16 MB of backlog, if memory runs short. The subscription counts them.
     *
     * <p>So that a listener cannot feed itself, two kinds of letter are counted and kept but not passed on: a
     * listener's own send that is refused, and one whose message is a {@link DeadLetter}.
     */
    Subscription subscribe(Consumer<? super DeadLetter> listener);

    /** A listener's subscription. */
    interface Subscription extends AutoCloseable {
        /** Returns how many letters the listener missed by being too slow. */
        long missed();

        /** Ends the subscription. Letters from before this call are still passed on. */
        @Override
        void close();
    }
}
