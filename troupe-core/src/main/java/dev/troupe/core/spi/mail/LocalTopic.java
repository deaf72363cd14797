package dev.troupe.core.spi.mail;

import dev.troupe.Pid;
import dev.troupe.Topic;
import dev.troupe.core.spi.log.Paths;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A topic within one process.
 *
 * @param <T> the messages
 */
public final class LocalTopic<T> implements Topic<T> {
    private static final int FIRST_PRUNE = 16;

    private final MailContext mailContext;
    private final String name;
    private final Class<T> messages;
    private final Set<LocalTopic<?>> subscribed;
    // Each with what ends the topic's watch on it. Guarded by this.
    private final Map<Target<? super T>, Runnable> subscribers = new LinkedHashMap<>();
    private int pruneAt = FIRST_PRUNE; // guarded by this
    private volatile @Nullable List<Target<? super T>> snapshot; // null after a change

    /** Creates a topic that stays in a set while it has subscribers. */
    LocalTopic(MailContext mailContext, String name, Class<T> messages, Set<LocalTopic<?>> subscribed) {
        this.subscribed = subscribed;
        this.mailContext = mailContext;
        this.name = name;
        this.messages = messages;
    }

    /** Returns the name. */
    public String name() {
        return name;
    }

    /** Returns the class of the messages. */
    public Class<T> messages() {
        return messages;
    }

    /** Returns this as a topic of the given class, which must be its own. */
    @SuppressWarnings("unchecked") // the classes are equal
    <U> LocalTopic<U> as(Class<U> wanted) {
        if (!messages.equals(wanted)) {
            throw new IllegalArgumentException(
                    "The topic " + Paths.quote(name) + " carries " + messages.getName() + ", not " + wanted.getName());
        }
        return (LocalTopic<U>) this;
    }

    @Override
    public synchronized void subscribe(Pid<? super T> pid) {
        if (subscribers.size() >= pruneAt) {
            prune();
        }
        Target<? super T> target = Target.of(pid);
        // Only a plain actor is watched, since a watch would keep an entity running. The others go at the next prune.
        if (subscribers.putIfAbsent(target, () -> {}) == null && target instanceof LocalActor<?>) {
            subscribers.replace(target, target.watch(_ -> unsubscribe(target)));
        }
        changed();
    }

    @Override
    public synchronized void unsubscribe(Pid<?> pid) {
        Runnable unwatch = subscribers.remove(Target.of(pid));
        if (unwatch != null) {
            unwatch.run();
        }
        changed();
    }

    @Override
    public void publish(T message) {
        Objects.requireNonNull(message, () -> "The message to the topic " + Paths.quote(name) + " is null");
        ThreadContext context = ThreadContext.current();
        Outputs outputs = context.outputs();
        List<Target<? super T>> targets = targets();
        if (outputs != null) {
            targets.forEach(target -> outputs.holdTell(target, message, 0));
        } else if (!targets.isEmpty()) {
            Envelope envelope = Envelope.of(message, context.traceIfAny(), context.actor());
            FanOut.send(envelope, targets, mailContext, (target, copy) -> target.send(copy, target.noWait(), context));
        }
    }

    /** Returns the subscribers that have not stopped. */
    public List<Target<? super T>> targets() {
        List<Target<? super T>> known = snapshot;
        if (known == null) {
            return prune();
        }
        for (int i = 0; i < known.size(); i++) {
            if (known.get(i).isClosed()) {
                return prune();
            }
        }
        return known;
    }

    private void changed() {
        snapshot = null;
        if (subscribers.isEmpty()) {
            subscribed.remove(this);
        } else {
            subscribed.add(this);
        }
    }

    private synchronized List<Target<? super T>> prune() {
        subscribers.keySet().removeIf(Target::isClosed);
        changed();
        pruneAt = Math.max(FIRST_PRUNE, 2 * subscribers.size());
        List<Target<? super T>> live = List.copyOf(subscribers.keySet());
        snapshot = live;
        return live;
    }

    @Override
    public String toString() {
        return "Topic[" + Paths.segment(name) + "]";
    }
}
