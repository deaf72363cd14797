package dev.troupe.core.spi.flow;

import dev.troupe.DeadLetter;
import dev.troupe.Topic;
import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.WatchedCall;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One reactive subscriber's place in a topic. The topic sees it as an address, and the subscriber as its subscription.
 *
 * @param <T> the messages
 */
public final class TopicSubscription<T> extends Target<T> implements Flow.Subscription {
    // I1: at most one thread signals the subscriber: the one that set `signalling`.
    // I2: once `ending` is set, no message is added, so the subscriber sees the topic's messages with no gap.
    private static final Logger log = LoggerFactory.getLogger(Topic.class);

    private final SystemRuntime systemRuntime;
    private final Topic<T> topic;
    private final int capacity;
    private final SystemExtension closer = new SystemExtension() {
        @Override
        public void afterActorsStop() {
            end(null);
        }
    };

    // Guarded by this.
    private final Deque<Envelope> buffer = new ArrayDeque<>();
    private Flow.@Nullable Subscriber<? super T> subscriber; // null after a cancel or the last signal
    private long demand;
    private boolean signalling = true;
    private boolean ending;
    private @Nullable Throwable error;

    private TopicSubscription(
            SystemRuntime systemRuntime, Topic<T> topic, int capacity, Flow.Subscriber<? super T> subscriber) {
        this.systemRuntime = systemRuntime;
        this.topic = topic;
        this.capacity = capacity;
        this.subscriber = subscriber;
    }

    /** Subscribes to a topic, with room for so many messages that the subscriber has not asked for or got through. */
    public static <T> void open(
            SystemRuntime systemRuntime, Topic<T> topic, int capacity, Flow.Subscriber<? super T> subscriber) {
        var subscription = new TopicSubscription<>(
                systemRuntime, topic, capacity, Objects.requireNonNull(subscriber, "The subscriber is null"));
        try {
            systemRuntime.attach(subscription.closer);
            topic.subscribe(subscription);
        } catch (IllegalStateException closed) {
            subscription.end(closed);
        }
        subscription.signal(() -> subscriber.onSubscribe(subscription));
        synchronized (subscription) {
            subscription.signalling = false;
            subscription.wake();
        }
    }

    @Override
    public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
        boolean wasOpen;
        synchronized (this) {
            wasOpen = !ending;
            if (wasOpen && buffer.size() < capacity) {
                buffer.addLast(envelope);
                wake();
                return true;
            }
            ending = true;
            error = wasOpen
                    ? new IllegalStateException(
                            "A subscriber of " + topic + " fell " + capacity
                                    + " messages behind, and has missed the later ones. Request faster, or give the publisher a larger buffer.")
                    : error;
        }
        envelope.discard(this, wasOpen ? DeadLetter.Reason.MAILBOX_FULL : DeadLetter.Reason.STOPPED, null);
        end(null);
        return false;
    }

    @Override
    public void request(long count) {
        if (count <= 0) {
            end(new IllegalArgumentException("A request must be positive (rule 3.9), but got " + count));
            discardBuffer();
        }
        synchronized (this) {
            demand += Math.clamp(count, 0, Long.MAX_VALUE - demand);
            wake();
        }
    }

    @Override
    public void cancel() {
        synchronized (this) {
            subscriber = null;
        }
        end(null);
        discardBuffer();
    }

    /** Takes no more messages. The subscriber gets those that wait, and then the error, or without one, completion. */
    private void end(@Nullable Throwable cause) {
        synchronized (this) {
            ending = true;
            error = error == null ? cause : error;
            wake();
        }
        topic.unsubscribe(this);
        systemRuntime.detach(closer);
    }

    private void discardBuffer() {
        List<Envelope> left;
        synchronized (this) {
            left = List.copyOf(buffer);
            buffer.clear();
        }
        left.forEach(envelope -> envelope.discard(this, DeadLetter.Reason.CANCELLED, null));
    }

    private boolean hasSignal() {
        return subscriber != null && (buffer.isEmpty() ? ending : demand > 0);
    }

    /** The caller holds the lock. */
    private void wake() {
        if (!signalling && hasSignal()) {
            mailContext().fork(this::drain);
            signalling = true;
        }
    }

    private void drain() {
        try (WatchedCall call = mailContext().watch(() -> "A subscriber of " + topic)) {
            for (Runnable next = nextSignal(); next != null; next = nextSignal()) {
                signal(next);
                call.next();
            }
        }
    }

    private synchronized @Nullable Runnable nextSignal() {
        Flow.Subscriber<? super T> to = subscriber;
        if (to == null || !hasSignal()) {
            signalling = false;
            return null;
        } else if (buffer.isEmpty()) {
            subscriber = null;
            Throwable failure = error;
            return failure == null ? to::onComplete : () -> to.onError(failure);
        }
        demand -= demand == Long.MAX_VALUE ? 0 : 1;
        Envelope envelope = buffer.removeFirst();
        return () -> hand(envelope, to);
    }

    @SuppressWarnings("unchecked") // the topic carries only a T
    private void hand(Envelope envelope, Flow.Subscriber<? super T> to) {
        if (envelope instanceof AskHolder asks && !asks.markAllSeen()) {
            envelope.discard(this, DeadLetter.Reason.ABANDONED, null);
            request(1);
            return;
        }
        try {
            ThreadContext.traced(envelope.trace(mailContext()), () -> {
                to.onNext((T) envelope.payload());
                return true;
            });
        } catch (RuntimeException | Error e) {
            envelope.discard(this, DeadLetter.Reason.CRASHED, e);
            throw e;
        }
    }

    /** A subscriber that throws has broken the contract, and counts as cancelled (rule 2.13). */
    private void signal(Runnable call) {
        try {
            call.run();
        } catch (Throwable e) {
            cancel();
            RuntimeLoop.runOnce("logging", () -> log.error("A subscriber of {} threw, and is cancelled", topic, e));
        }
    }

    @Override
    public MailContext mailContext() {
        return systemRuntime.mailContext();
    }

    @Override
    public String path() {
        return "/subscriber/" + topic;
    }

    @Override
    public synchronized int backlog() {
        return buffer.size();
    }

    @Override
    public synchronized boolean isClosed() {
        return ending;
    }

    @Override
    public void stop(boolean afterMail, Watcher watcher) {
        end(null);
        watcher.stopped(null);
    }

    @Override
    public Runnable watch(Watcher watcher) {
        return () -> {};
    }
}
