package dev.troupe;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.flow.SinkSubscriber;
import dev.troupe.core.spi.flow.TopicSubscription;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import java.util.Objects;
import java.util.concurrent.Flow;

/**
 * Joins actors to reactive streams, through {@link Flow}. Reactor, RxJava, Mutiny and Pekko Streams each convert to and
 * from its interfaces. Both adapters pass the Reactive Streams TCK.
 *
 * <!-- given: ActorSystem system; Flow.Publisher<String> lines; Pid<String> parser; Flow.Subscriber<String> browser -->
 * {@snippet :
 * Feed<String> feed = Flows.subscriber(parser);
 * lines.subscribe(feed);   // a full mailbox slows the publisher
 * feed.done().join();
 *
 * Topic<String> news = system.topic("news", String.class);
 * Flows.publisher(system, news).subscribe(browser);
 * }
 */
public final class Flows {
    private static final int DEFAULT_BUFFER = 10_000;

    private Flows() {}

    /**
     * Returns a subscriber, for one stream, that tells each item to an actor. A full mailbox slows the publisher
     * (<a href="{@docRoot}/index.html#G5">G5</a>). If a tell returns false, as when the actor has stopped or rejects
     * overflow, the subscription is cancelled, {@link Feed#done} fails, and the items that had arrived are dead letters
     * (<a href="{@docRoot}/index.html#G3">G3</a>).
     *
     * @param pid any address: an actor, a pool, an entity, or a durable or remote actor
     */
    public static <T> Feed<T> subscriber(Pid<T> pid) {
        Target<T> target = Target.of(pid);
        return new SinkSubscriber<>(target.mailContext(), new SinkSubscriber.Sink<>() {
            @Override
            public void accept(T item) {
                if (!target.tell(item)) {
                    throw new IllegalStateException(
                            target.path() + " did not take a message; its dead letter says why");
                }
            }

            @Override
            public void discard(T item, Throwable cause) {
                Envelope.of(item, null, null).discard(target, DeadLetter.Reason.CANCELLED, cause);
            }

            @Override
            public String toString() {
                return target.path();
            }
        });
    }

    /** Like {@link #publisher(ActorSystem, Topic, int)}, with a buffer of 10,000 messages. */
    public static <T> Flow.Publisher<T> publisher(ActorSystem system, Topic<T> topic) {
        return publisher(system, topic, DEFAULT_BUFFER);
    }

    /**
     * Returns a publisher that gives each subscriber what the topic gets from then on, on a virtual thread where it may
     * block. The streams complete when the system closes.
     *
     * <p>A topic never waits, so a subscriber cannot slow it. One that falls further behind than its buffer gets what
     * the buffer holds and then an {@link IllegalStateException}, so it never sees a gap. What is in the buffer at a
     * cancel becomes dead letters (<a href="{@docRoot}/index.html#G3">G3</a>).
     *
     * @param topic a topic of this system, or of its cluster
     * @param buffer how many messages may wait for each subscriber
     * @throws IllegalArgumentException if the buffer is less than 1
     */
    public static <T> Flow.Publisher<T> publisher(ActorSystem system, Topic<T> topic, int buffer) {
        SystemRuntime runtime = SystemRuntime.of(system);
        Objects.requireNonNull(topic, "The topic is null");
        if (buffer < 1) {
            throw new IllegalArgumentException("A subscriber's buffer must be at least 1, but got " + buffer);
        }
        return subscriber -> TopicSubscription.open(runtime, topic, buffer, subscriber);
    }
}
