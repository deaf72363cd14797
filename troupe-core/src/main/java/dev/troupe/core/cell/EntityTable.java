package dev.troupe.core.cell;

import dev.troupe.DeadLetter;
import dev.troupe.Entities;
import dev.troupe.Props;
import dev.troupe.core.mail.Envelope;
import dev.troupe.core.mail.MailContext;
import dev.troupe.core.mail.Mailbox;
import dev.troupe.core.mail.Paths;
import dev.troupe.core.mail.Target;
import dev.troupe.core.mail.ThreadContext;
import dev.troupe.core.mail.Trace;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The entities of one type.
 *
 * @param <T> the messages
 */
public final class EntityTable<T> implements Entities<T> {
    // I1: an id has at most one cell that is not retired, and a cell retires only after its stopped() has returned.
    // I2: a passivating cell retires only with an empty mailbox. A sender that finds it retired starts the next, so
    //     nothing is lost or reordered (G2).
    final String type;

    private final Function<String, Props<T>> byId;
    private final Family live;
    private volatile Function<String, ? extends Target<?>> addresses = this::get;

    EntityTable(SystemRuntime systemRuntime, String type, Function<String, Props<T>> byId) {
        this.type = type;
        this.byId = byId;
        live = new Family(systemRuntime, "/user/" + type, this);
    }

    @Override
    public Target<T> get(String id) {
        if (Objects.requireNonNull(id, "The id is null").isEmpty()) {
            throw new IllegalArgumentException("The id of an entity under " + live.path() + " is empty");
        }
        return new Address<>(this, id);
    }

    /** Returns the entities that are running. */
    public Family live() {
        return live;
    }

    /** Sets what {@code Context.self()} returns, for entities that are reached through something else. */
    public void addressBy(Function<String, ? extends Target<?>> byEntityId) {
        addresses = byEntityId;
    }

    Target<?> address(String id) {
        return addresses.apply(id);
    }

    /** Returns the entity's cell, which it starts if need be, or null if the system has stopped its actors. */
    private @Nullable Cell<?> resolve(String id, @Nullable Trace trace) {
        Cell<?> cell = live.find(id);
        return cell != null
                ? cell
                : live.startEntity(
                        id, Objects.requireNonNull(byId.apply(id), "The props of an entity are null"), trace);
    }

    /** An entity's pid. It outlives any one cell. */
    public static final class Address<T> extends Target<T> {
        private final EntityTable<T> table;
        private final String id;
        private volatile @Nullable Cell<?> lastCell;

        Address(EntityTable<T> table, String id) {
            this.table = table;
            this.id = id;
        }

        /** Returns the entities of its type. */
        public EntityTable<T> table() {
            return table;
        }

        /** Returns the entity's id. */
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
                        table.live.systemRuntime.logFailure("Could not get the props of " + path(), e);
                        envelope.discard(this, DeadLetter.Reason.CRASHED, e);
                        return false;
                    }
                    if (cell == null) {
                        envelope.discard(this, DeadLetter.Reason.STOPPED, null);
                        return false;
                    }
                    lastCell = cell;
                }
                Mailbox.Offer offer = cell.put(envelope, maxWaitNanos, context);
                if (offer != Mailbox.Offer.RETIRED) {
                    return offer == Mailbox.Offer.QUEUED || cell.refuse(envelope, offer);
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
            return table.live.systemRuntime.mailContext();
        }

        @Override
        public String path() {
            return table.live.path() + "/" + Paths.segment(id);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Address<?> address && table.equals(address.table) && id.equals(address.id);
        }

        @Override
        public int hashCode() {
            return 31 * table.live.path().hashCode() + id.hashCode();
        }
    }
}
