package dev.troupe.core.mail;

import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A system's topics by name. One that has no subscriber and that nobody refers to is forgotten. */
public final class Topics {
    private static final int FIRST_SWEEP = 64;

    private final MailContext mailContext;
    private final Set<LocalTopic<?>> subscribed = ConcurrentHashMap.newKeySet();

    // Guarded by this.
    private final Map<String, WeakReference<LocalTopic<?>>> byName = new HashMap<>();
    private int sweepAt = FIRST_SWEEP;

    /** Starts with none. */
    public Topics(MailContext mailContext) {
        this.mailContext = mailContext;
    }

    /** Returns the topic with this name, or null if there is none. */
    public synchronized @Nullable LocalTopic<?> find(String name) {
        WeakReference<LocalTopic<?>> known = byName.get(name);
        return known == null ? null : known.get();
    }

    /** Returns the topic with this name, which is made if there is none. */
    public synchronized <T> LocalTopic<T> get(String name, Class<T> messages) {
        LocalTopic<?> topic = find(name);
        if (topic == null) {
            if (byName.size() >= sweepAt) {
                byName.values().removeIf(reference -> reference.refersTo(null));
                sweepAt = Math.max(FIRST_SWEEP, 2 * byName.size());
            }
            topic = new LocalTopic<>(mailContext, name, messages, subscribed);
            byName.put(name, new WeakReference<>(topic));
        }
        return topic.as(messages);
    }
}
