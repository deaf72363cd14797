package dev.troupe.cluster.remote;

import dev.troupe.core.spi.EntityTable;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.spi.Address;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The local actors and topics that other nodes may send to. An actor is listed from the moment that its address is first
 * encoded until it stops, and takes only the message types under which it was (C4).
 *
 * <p>An actor's key is a number that is never used again, so a later actor with the same path gets none of its mail. A
 * local entity's is its type's number, a slash and its id. A topic's is {@code #} and its name.
 */
final class Exports implements LaneEndpoint {
    private final Map<Object, Export> byOwner = new ConcurrentHashMap<>(); // an actor, or a table of entities
    private final Map<String, Export> byKey = new ConcurrentHashMap<>();
    private final AtomicLong numbers = new AtomicLong();
    private final SharedTopics topics;
    private volatile boolean closed;

    Exports(SharedTopics topics) {
        this.topics = topics;
    }

    private static final class Export {
        final String key;
        final Function<String, Target<?>> targets;
        final CopyOnWriteArrayList<Format> formats = new CopyOnWriteArrayList<>();

        Export(String key, Function<String, Target<?>> targets) {
            this.key = key;
            this.targets = targets;
        }
    }

    /** Lists an actor as taking a format, and returns its key. */
    String add(Target<?> target, Format format) {
        if (target instanceof EntityTable.Address<?> entity) {
            String id = Address.check(entity.id(), "id of an entity whose address leaves its node");
            return add(entity.table(), entity.table()::get, format).key + "/" + id;
        }
        Export known = byOwner.get(target);
        if (known != null && known.formats.contains(format)) {
            return known.key;
        }
        Export export = add(target, _ -> target, format);
        if (known == null) {
            target.watch(_ -> {
                byOwner.remove(target, export);
                byKey.remove(export.key);
            });
        }
        return export.key;
    }

    private Export add(Object owner, Function<String, Target<?>> targets, Format format) {
        Export export = byOwner.computeIfAbsent(owner, _ -> {
            var made = new Export(Long.toString(numbers.incrementAndGet()), targets);
            made.formats.add(format);
            byKey.put(made.key, made);
            return made;
        });
        export.formats.addIfAbsent(format);
        return export;
    }

    @Override
    public @Nullable Recipient find(String key, int tag) {
        if (SharedTopics.isKey(key)) {
            return topics.find(key);
        }
        int slash = key.indexOf('/');
        Export export = byKey.get(slash < 0 ? key : key.substring(0, slash));
        if (export == null) {
            return null;
        }
        return new Recipient(
                export.targets.apply(slash < 0 ? "" : key.substring(slash + 1)), choose(export.formats, tag));
    }

    /** The sender may know the actor by a narrower type than any here. The bytes of a record suit its parents too. */
    private static Format choose(List<Format> formats, int tag) {
        Format any = formats.getFirst();
        for (Format format : formats) {
            if (format.tag() == tag) {
                return format;
            }
            any = any instanceof Format.Refusing ? format : any;
        }
        return any;
    }

    void close() {
        closed = true;
    }

    @Override
    public boolean isOpen() {
        return !closed;
    }

    @Override
    public boolean enter() {
        return !closed;
    }

    @Override
    public void exit() {}
}
