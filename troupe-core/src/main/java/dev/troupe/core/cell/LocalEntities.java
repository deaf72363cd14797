package dev.troupe.core.cell;

import dev.troupe.DeadLetter;
import dev.troupe.Props;
import dev.troupe.core.spi.EntityTable;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The entities of one type.
 *
 * @param <T> the messages
 */
public final class LocalEntities<T> implements EntityTable<T> {
    // I1: an id has at most one cell that is not retired, and a cell retires only after its stopped() has returned.
    // I2: a passivating cell retires only with an empty mailbox. A sender that finds it retired starts the next, so
    //     nothing is lost or reordered (G2).
    final String type;

    private final Function<String, Blueprint<T>> byId;
    private final Family live;
    private volatile Function<String, ? extends Target<?>> addresses = this::get;

    /** What an entity is started from. */
    record Blueprint<T>(Props<T> props, @Nullable Object attachment) {
        Blueprint {
            Objects.requireNonNull(props, "The props of an entity are null");
        }
    }

    LocalEntities(ActorTree tree, String type, Function<String, Blueprint<T>> byId) {
        this.type = type;
        this.byId = byId;
        live = new Family(tree, "/user/" + type, this);
    }

    @Override
    public Target<T> get(String id) {
        if (Objects.requireNonNull(id, "The id is null").isEmpty()) {
            throw new IllegalArgumentException("The id of an entity under " + live.path() + " is empty");
        }
        return new EntityAddress<>(this, id);
    }

    @Override
    public Family live() {
        return live;
    }

    @Override
    public void addressBy(Function<String, ? extends Target<?>> byEntityId) {
        addresses = byEntityId;
    }

    Target<?> address(String id) {
        return addresses.apply(id);
    }

    /** Returns the entity's cell, which it starts if need be, or null if the system has stopped its actors. */
    private @Nullable Cell<?> resolve(String id, @Nullable Trace trace) {
        Cell<?> cell = live.find(id);
        return cell != null ? cell : live.startEntity(id, byId.apply(id), trace);
    }

    /** An entity's pid. It outlives any one cell. */
    private static final class EntityAddress<T> extends Address<T> {
        private final LocalEntities<T> table;
        private final String id;
        private volatile @Nullable Cell<?> lastCell;

        EntityAddress(LocalEntities<T> table, String id) {
            this.table = table;
            this.id = id;
        }

        @Override
        public LocalEntities<T> table() {
            return table;
        }

        @Override
        public String id() {
            return id;
        }

        @Override
        public boolean isFull() {
            Cell<?> cell = lastCell;
            return cell != null && cell.isFull();
        }

        @Override
        public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
            for (Cell<?> cell = lastCell; ; cell = null) {
                if (cell == null) {
                    try {
                        cell = table.resolve(id, envelope.trace(mailContext()));
                    } catch (Throwable e) {
                        table.live.tree.logFailure("Could not get the props of " + path(), e);
                        envelope.discard(this, DeadLetter.Reason.CRASHED, e);
                        return false;
                    }
                    if (cell == null) {
                        envelope.discard(this, DeadLetter.Reason.STOPPED, null);
                        return false;
                    }
                    lastCell = cell;
                }
                LocalActor.Offer offer = cell.put(envelope, maxWaitNanos, context);
                if (offer != LocalActor.Offer.RETIRED) {
                    return offer == LocalActor.Offer.QUEUED || cell.refuse(envelope, offer);
                }
            }
        }

        @Override
        public void stop(boolean afterMail, Watcher watcher) {
            Cell<?> cell = table.live.find(id);
            if (cell == null) {
                watcher.stopped(null);
            } else {
                cell.stop(afterMail, watcher);
            }
        }

        @Override
        public Runnable watch(Watcher watcher) {
            while (true) {
                Cell<?> cell;
                try {
                    cell = watcher.keepsRunning() ? table.resolve(id, null) : table.live.find(id);
                } catch (Throwable e) { // the caller may be a network thread
                    watcher.stopped(e);
                    return () -> {};
                }
                if (cell == null) {
                    watcher.stopped(null);
                    return () -> {};
                }
                Watchers watchers = cell.extras().watchers();
                if (watchers.add(watcher)) {
                    return () -> watchers.remove(watcher);
                }
            }
        }

        @Override
        public int backlog() {
            Cell<?> cell = table.live.find(id);
            return cell == null ? 0 : cell.backlog();
        }

        @Override
        public Object typeKey() {
            return table.type;
        }

        @Override
        public boolean isClosed() {
            return false;
        }

        @Override
        public MailContext mailContext() {
            return table.live.tree.mailContext();
        }

        @Override
        public String path() {
            return table.live.path() + "/" + Paths.segment(id);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof EntityAddress<?> address && table.equals(address.table) && id.equals(address.id);
        }

        @Override
        public int hashCode() {
            return 31 * table.live.path().hashCode() + id.hashCode();
        }
    }
}
