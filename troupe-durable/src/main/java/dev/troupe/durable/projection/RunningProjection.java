package dev.troupe.durable.projection;

import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.durable.Projection;
import dev.troupe.durable.Projector;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.commit.Reads;
import dev.troupe.durable.recovery.JournalReader;
import dev.troupe.durable.store.Address;
import dev.troupe.durable.store.DeletedEvents;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The application's view of a projection. */
final class RunningProjection implements Projection, SystemExtension {
    private static final long LOOK_NANOS = 10_000_000;

    private final String name;
    private final String type;
    private final ProjectionContext node;
    private final Checkpoint bookmark;
    private final Feed feed;
    private final Projector<Object> projector;
    private final ProjectionRunner runner;

    RunningProjection(
            ProjectionContext node,
            String name,
            String type,
            Codec<Object> events,
            Projector<Object> projector,
            boolean inMemory) {
        this.name = name;
        this.type = type;
        this.node = node;
        this.projector = projector;
        bookmark =
                inMemory ? new MemoryCheckpoint(node, name, type) : new StoredCheckpoint(node.database(), name, type);
        feed = new Feed(node.database(), type);
        var setting = new Round.Setting(
                type,
                feed,
                new JournalRows(node.database()),
                id -> new JournalReader(
                        Reads.direct(node.database()), events, node.references(), new Address(type, id)),
                projector);
        runner = new ProjectionRunner(name, node, bookmark, setting);
    }

    void start(Runnable whenEnded) {
        runner.start(whenEnded);
    }

    @Override
    public Status status() {
        Checkpoint.Saved saved = open().read();
        boolean caughtUp = feed.backlog(saved.cursor()).isEmpty();
        State state = saved.problem() != null ? State.STALLED : caughtUp ? State.CAUGHT_UP : State.BEHIND;
        return new Status(
                state, saved.handled(), Optional.ofNullable(saved.holder()), Optional.ofNullable(saved.problem()));
    }

    @Override
    public boolean isAtRest() {
        try {
            if (status().state() != State.BEHIND) {
                return true;
            }
        } catch (StoreException _) {
            return true; // it can do nothing without its store
        }
        var _ = runner.hurry(LOOK_NANOS);
        return false;
    }

    @Override
    public boolean awaitCaughtUp(Duration timeout) {
        long limit = Target.nanos(timeout, "timeout");
        long start = now();
        long newest = backlog().lastUnnumbered();
        Feed.Backlog numbered =
                await(start, limit, left -> left.firstUnnumbered() == 0 || left.firstUnnumbered() > newest);
        return numbered != null
                && await(
                                start,
                                limit,
                                left -> !left.needsReset()
                                        && (left.nextPosition() == 0 || left.nextPosition() > numbered.lastPosition()))
                        != null;
    }

    @Override
    public void rebuild() {
        if (!hasReset()) {
            throw new IllegalStateException(
                    "The projection " + name + " cannot be rebuilt: its projector has no reset(),"
                            + " so every event would be applied on top of itself. Implement reset() to empty the read model.");
        }
        Checkpoint place = open();
        DeletedEvents.purge(node.database(), type);
        place.rewind();
        runner.nudge();
    }

    @Override
    public void close() {
        runner.stop();
    }

    @Override
    public String toString() {
        return "Projection[" + name + "]";
    }

    private Feed.@Nullable Backlog await(long start, long limit, Predicate<Feed.Backlog> condition) {
        while (true) {
            Feed.Backlog left = backlog();
            if (condition.test(left)) {
                return left;
            } else if (now() - start >= limit) {
                return null;
            } else if (runner.hurry(LOOK_NANOS) == Wait.Outcome.INTERRUPTED) {
                throw new StoreException("Interrupted while waiting for the projection " + name);
            }
        }
    }

    private boolean hasReset() {
        try {
            return projector.getClass().getMethod("reset").getDeclaringClass() != Projector.class;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("Every projector has a reset()", e);
        }
    }

    private Feed.Backlog backlog() {
        return feed.backlog(open().read().cursor());
    }

    private Checkpoint open() {
        if (node.isClosed()) {
            throw new StoreException("The store is closed");
        }
        return bookmark;
    }

    private long now() {
        return node.mailContext().scheduler().timeouts().nanoTime();
    }
}
