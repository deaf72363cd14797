package dev.troupe.core.spi;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A figure that has to be read from a store, such as the number of stuck runs. Meters, health checks and the inspector
 * share its readings. It is read only when one of them asks, one query at a time, and the less often the longer that takes.
 * Any thread may call it.
 */
public final class StoreGauge {
    private static final long SHORTEST_REST_NANOS = 500_000_000;
    private static final long LONGEST_REST_NANOS = 60_000_000_000L;
    private static final int REST_PER_WORK = 100; // so one gauge keeps a connection busy for 1% of the time

    /** What is measured. */
    public enum Kind {
        /** The stored messages of an entity type that wait to be handled. */
        STORED_MAIL,
        /** The stored dead letters of an entity type. */
        STORED_DEAD_LETTERS,
        /** How many types have {@link #UNHOSTED_WORK}. Reading it finds them, and adds their gauges. */
        UNHOSTED_TYPES,
        /** The stored messages, due timers and dead letters of an entity type that no node hosts. */
        UNHOSTED_WORK,
        /** A workflow's runs in one state that is not an end. */
        OPEN_RUNS,
        /** How many seconds a projection is behind. */
        PROJECTION_LAG,
        /** 1 while a projection is stalled, and otherwise 0. */
        PROJECTION_STALLED,
        /** The callers that wait for a limit's permit. */
        LIMIT_WAITING
    }

    /**
     * What a gauge measures.
     *
     * @param name the type, workflow, projection or limit
     * @param state a run's state in lower case; empty for the other kinds
     */
    public record Id(Kind kind, String name, String state) {}

    /**
     * The last value that was read.
     *
     * @param value 0 until one has been read
     * @param age the time since that read began, or null if there has been none
     * @param failure why the latest attempt failed, if it did
     */
    public record Reading(
            double value, @Nullable Duration age, @Nullable Throwable failure) {}

    private final Id id;
    private final DoubleSupplier query;
    private final BooleanSupplier reportedHere;

    // Guarded by this.
    private CompletableFuture<?> refresh = CompletableFuture.completedFuture(true);
    private long nextRefreshNanos = System.nanoTime();
    private @Nullable Long readAtNanos;
    private double value;
    private @Nullable Throwable failure;

    /**
     * Creates a gauge. Add it to {@link StoreGauges}.
     *
     * @param query blocks for the value over the whole store, on a virtual thread that nobody interrupts
     * @param reportedHere says without blocking whether this node is the one that publishes the value as a meter
     */
    public StoreGauge(Id id, DoubleSupplier query, BooleanSupplier reportedHere) {
        this.id = id;
        this.query = query;
        this.reportedHere = reportedHere;
    }

    /** Returns what it measures. */
    public Id id() {
        return id;
    }

    /** Returns whether this node publishes the value. The others publish 0, so that the sum over nodes is right. */
    public boolean isReportedHere() {
        return reportedHere.getAsBoolean();
    }

    /** Starts a new read if one is due, and returns the last reading. It never blocks. */
    public synchronized Reading read() {
        long now = System.nanoTime();
        if (refresh.isDone() && now - nextRefreshNanos >= 0) {
            refresh = CompletableFuture.runAsync(this::query, Thread::startVirtualThread);
        }
        return new Reading(value, readAtNanos == null ? null : Duration.ofNanos(now - readAtNanos), failure);
    }

    /** Like {@link #read()}, but waits until this {@link System#nanoTime} for a read that is under way. */
    public Reading readBy(long deadlineNanos) {
        CompletableFuture<?> awaited;
        synchronized (this) {
            var _ = read();
            awaited = refresh.<@Nullable Object>handle((_, _) -> null)
                    .completeOnTimeout(null, deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
        }
        awaited.join();
        return read();
    }

    /** Makes a new read due now, since something has changed the value. */
    public synchronized void expire() {
        nextRefreshNanos = System.nanoTime();
    }

    private void query() {
        long start = System.nanoTime();
        try {
            double found = query.getAsDouble();
            long end = System.nanoTime();
            synchronized (this) {
                value = found;
                readAtNanos = start;
                failure = null;
                nextRefreshNanos =
                        end + Math.clamp(REST_PER_WORK * (end - start), SHORTEST_REST_NANOS, LONGEST_REST_NANOS);
            }
        } catch (Throwable e) {
            synchronized (this) {
                failure = e;
                nextRefreshNanos = System.nanoTime() + SHORTEST_REST_NANOS;
            }
        }
    }
}
