package dev.troupe.core.spi.mail;

import dev.troupe.core.spi.log.Paths;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Topics by name. One that has no subscriber and that nobody refers to is forgotten.
 *
 * <p>A system has one set of local topics, and a cluster adds its own with {@link #reserve}. A name is in at most one
 * set, since two topics of one name would each miss the other's messages without a sign.
 */
public final class Topics {
    private static final int FIRST_SWEEP = 64;

    private final MailContext mailContext;
    private final String owner;
    private final List<Topics> all; // the sets of one system, and the lock of each
    private final Set<LocalTopic<?>> subscribed = ConcurrentHashMap.newKeySet();

    // Guarded by `all`.
    private final Map<String, WeakReference<LocalTopic<?>>> byName = new HashMap<>();
    private int sweepAt = FIRST_SWEEP;

    /** Creates the set of a system's local topics. */
    public Topics(MailContext mailContext) {
        this(mailContext, "ActorSystem.topic", new ArrayList<>());
    }

    private Topics(MailContext mailContext, String owner, List<Topics> all) {
        this.mailContext = mailContext;
        this.owner = owner;
        this.all = all;
        synchronized (all) {
            all.add(this);
        }
    }

    /**
     * Returns a further set in the same system. Whichever set has a name first, the other refuses it.
     *
     * @param newOwner the method that users call for such a topic, as in "Cluster.topic"
     */
    public Topics reserve(String newOwner) {
        return new Topics(mailContext, newOwner, all);
    }

    /** Frees this set's names for the others. */
    public void release() {
        synchronized (all) {
            all.remove(this);
        }
    }

    /** Returns the topic with this name, or null if there is none. */
    public @Nullable LocalTopic<?> find(String name) {
        synchronized (all) {
            WeakReference<LocalTopic<?>> known = byName.get(name);
            return known == null ? null : known.get();
        }
    }

    /**
     * Returns the topic with this name, which is made if there is none.
     *
     * @throws IllegalArgumentException if another set has the name, or the topic carries another class
     */
    public <T> LocalTopic<T> get(String name, Class<T> messages) {
        synchronized (all) {
            LocalTopic<?> topic = find(name);
            return topic != null ? topic.as(messages) : create(name, messages);
        }
    }

    private <T> LocalTopic<T> create(String name, Class<T> messages) {
        for (Topics other : all) {
            if (other.find(name) != null) {
                throw new IllegalArgumentException("The topic " + Paths.quote(name) + " was made by " + other.owner
                        + ". " + owner + " would make a separate topic that misses its messages. Use the same method"
                        + " for both, or choose another name.");
            }
        }
        if (byName.size() >= sweepAt) {
            byName.values().removeIf(reference -> reference.refersTo(null));
            sweepAt = Math.max(FIRST_SWEEP, 2 * byName.size());
        }
        var topic = new LocalTopic<>(mailContext, name, messages, subscribed);
        byName.put(name, new WeakReference<>(topic));
        return topic;
    }
}
