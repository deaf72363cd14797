package dev.troupe.durable.projection;

import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.durable.Projection;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.store.DeletedEvents;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The application's view of a projection. */
final class RunningProjection implements Projection, SystemExtension {
    private static final long LOOK_NANOS = 10_000_000;

    private final String name;
    private final ProjectionContext node;
    private final Checkpoint checkpoint;
    private final EventSource source;
    private final boolean canReset;
    private final ProjectionRunner runner;

    RunningProjection(String name, Checkpoint checkpoint, EventSource source, ReadModel model) {
        this.name = name;
        this.node = source.node();
        this.checkpoint = checkpoint;
        this.source = source;
        canReset = model.canReset();
        runner = new ProjectionRunner(name, checkpoint, source, model);
    }

    ProjectionRunner runner() {
        return runner;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Status status() {
        Checkpoint.Saved saved = open().read();
        FeedPosition cursor = saved.progress().cursor();
        boolean caughtUp = source.feed().backlog(cursor).isEmpty();
        Optional<Checkpoint.Problem> stored = Optional.ofNullable(saved.problem());
        Optional<String> problem = runner.hang().or(() -> stored.map(Checkpoint.Problem::text));
        return new Status(
                problem.isPresent() ? State.STALLED : caughtUp ? State.CAUGHT_UP : State.BEHIND,
                saved.progress().handled(),
                Optional.ofNullable(saved.holder()),
                problem,
                stored.map(Checkpoint.Problem::item),
                caughtUp ? Duration.ZERO : source.lag(cursor));
    }

    @Override
    public boolean isAtRest() {
        try {
            if (!runner.isStarted() || status().state() != State.BEHIND) {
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
        long start = node.nanoTime();
        runner.demand();
        long newest = backlog().lastUnnumbered();
        JournalFeed.Backlog numbered =
                await(start, limit, left -> left.firstUnnumbered() == 0 || left.firstUnnumbered() > newest);
        if (numbered == null || await(start, limit, left -> hasPassed(left, numbered.lastPosition())) == null) {
            return false;
        }
        var _ = checkpoint.refresh(); // so that the store knows how far a projection in memory has come
        runner.purge();
        return true;
    }

    private static boolean hasPassed(JournalFeed.Backlog left, long position) {
        return !left.needsReset() && (left.nextPosition() == 0 || left.nextPosition() > position);
    }

    @Override
    public void rebuild() {
        if (!canReset) {
            throw new IllegalStateException(
                    "The projection " + name + " cannot be rebuilt: its projector has no reset(),"
                            + " so every event would be applied on top of itself. Implement reset() to empty the read model.");
        }
        Checkpoint place = open();
        DeletedEvents.purge(node.database(), source.type().name());
        place.rewind();
        runner.retryNow();
    }

    @Override
    public boolean skip(String stalledAt) {
        boolean asked = open().skip(Objects.requireNonNull(stalledAt, "The event to skip is null"));
        runner.retryNow();
        return asked;
    }

    @Override
    public void close() {
        runner.stop();
    }

    @Override
    public String toString() {
        return "Projection[" + name + "]";
    }

    private JournalFeed.@Nullable Backlog await(long start, long limit, Predicate<JournalFeed.Backlog> condition) {
        while (true) {
            JournalFeed.Backlog left = backlog();
            if (condition.test(left)) {
                return left;
            } else if (node.nanoTime() - start >= limit) {
                return null;
            } else if (runner.hurry(LOOK_NANOS) == Wait.Outcome.INTERRUPTED) {
                throw new StoreException("Interrupted while waiting for the projection " + name);
            }
        }
    }

    private JournalFeed.Backlog backlog() {
        return source.feed().backlog(open().read().progress().cursor());
    }

    private Checkpoint open() {
        if (node.isClosed()) {
            throw new StoreException("The store is closed");
        }
        return checkpoint;
    }
}
