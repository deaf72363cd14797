package dev.troupe;

/**
 * Sends each published message to every subscriber. No method waits for room.
 *
 * <p>A subscription lasts through the subscriber's restarts. To follow a topic as a reactive stream, see {@link Flows}.
 *
 * <!-- given: ActorSystem system; Pid<String> reader -->
 * {@snippet :
 * Topic<String> news = system.topic("news", String.class);
 * news.subscribe(reader);
 * news.publish("The shop is open");
 * }
 *
 * @param <T> the messages
 */
public interface Topic<T> {
    /** Adds a subscriber, once however often it is called. An actor that stops is removed. */
    void subscribe(Pid<? super T> pid);

    /** Removes a subscriber, if it is one. */
    void unsubscribe(Pid<?> pid);

    /** Sends to every subscriber. The copy for one whose mailbox is full is a dead letter. */
    void publish(T message);
}
