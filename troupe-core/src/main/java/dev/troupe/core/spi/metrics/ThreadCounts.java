package dev.troupe.core.spi.metrics;

import dev.troupe.core.spi.mail.Measurements;
import dev.troupe.core.spi.mail.ThreadContext;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The meter's state for one thread: its turns by type of actor and, as a sampler, the choice of the messages that it
 * sends whose wait is timed. Only that thread changes it; readers accept stale counts.
 */
final class ThreadCounts extends Sampler implements Measurements.PerThread {
    private static final @Nullable TurnCounts[] NONE = {};

    /** Where the running turn is timed, if it is a sample. */
    @Nullable
    TurnCounts timed;

    private volatile @Nullable TurnCounts[] byType = NONE;
    private @Nullable Meter meter; // of the system whose turns the thread runs

    static ThreadCounts of(ThreadContext context) {
        if (context.measurements instanceof ThreadCounts known) {
            return known;
        }
        var made = new ThreadCounts();
        context.measurements = made;
        return made;
    }

    /** Returns null if this thread has yet to meet the type. */
    @Nullable
    TurnCounts find(int typeIndex) {
        @Nullable TurnCounts[] known = byType;
        return typeIndex >= 0 && typeIndex < known.length ? known[typeIndex] : null;
    }

    TurnCounts findOrAdd(ActorType type, Meter owner) {
        if (meter == null) {
            owner.register(this);
            meter = owner;
        }
        TurnCounts counts = find(type.index);
        if (counts == null) {
            counts = new TurnCounts(type);
            @Nullable TurnCounts[] more = Arrays.copyOf(byType, Math.max(byType.length, type.index + 1));
            more[type.index] = counts;
            byType = more;
        }
        return counts;
    }

    long handled(ActorType type) {
        TurnCounts counts = find(type.index);
        return counts == null ? 0 : counts.handled;
    }

    @Override
    public void countHandled(int typeIndex) {
        Objects.requireNonNull(byType[typeIndex]).handled++;
    }

    @Override
    public void threadEnded() {
        if (meter != null) {
            meter.unregister(this);
        }
    }
}
