package dev.troupe.durable.projection;

import dev.troupe.Backoff;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.Retry;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.Projection;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.commit.Committer;
import dev.troupe.durable.store.DeletedEvents;
import dev.troupe.durable.store.FeedLaps;
import dev.troupe.durable.store.Journal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A projection's thread on one node. It runs rounds while this node holds the checkpoint, and stands by while another
 * does. With nothing to do it sleeps, until this node commits events of its type or the {@link ProjectionMonitor} wakes it.
 *
 * <p>I1: the projector is called only while the checkpoint names this node, and this node's lease still runs by its own
 * clock.
 *
 * <p>I2: every round starts from the checkpoint, so a takeover, a rebuild or a failed save needs no other path.
 */
final class ProjectionRunner implements Committer.Listener {
    private static final Logger log = LoggerFactory.getLogger(Projection.class);
    private static final Backoff BACKOFF = Backoff.exponential(Duration.ofMillis(20), Duration.ofSeconds(5));
    private static final long GATHER_NANOS = 20_000_000; // a round costs two synced writes, so let events gather
    private static final long PURGE_NANOS = 1_000_000_000;
    private static final long GRACE_NANOS = 1_000_000_000;
    private static final long HANDOVER_NANOS = 3_000_000_000L; // enough for every other node to try in turn
    private static final int PRUNE_PAGES = 4; // finishes a small feed at once; the sweeper goes on with a large one
    private static final int PROBLEM_CHARS = 2000;

    private final String name;
    private final ProjectionContext node;
    private final Scheduler scheduler;
    private final Checkpoint checkpoint;
    private final EventSource source;
    private final ReadModel model;
    private final Retry storeRetry;
    private volatile @Nullable Thread thread;
    private volatile @Nullable Round round; // while one runs
    private volatile ProjectionMonitor.@Nullable Sleeper sleeper; // while the thread sleeps
    private volatile boolean news; // something has happened since the step began
    private volatile boolean awaited; // a caller waits, so events are not left to gather
    private volatile boolean demanded; // a caller has waited for it, which opens the start gate
    private volatile boolean retryNow; // an operator has skipped an event or asked for a rebuild
    private volatile boolean runsElsewhere; // as of the last look
    private volatile long steps;
    private volatile boolean stopping;
    private volatile boolean ended;
    private volatile @Nullable Round reportedAsHanging;

    // The runner's thread only.
    private int failures; // rounds in a row that stalled at one place
    private @Nullable FeedPosition stalledAt;
    private long purgedAt;

    ProjectionRunner(String name, Checkpoint checkpoint, EventSource source, ReadModel model) {
        this.name = name;
        this.node = source.node();
        this.scheduler = node.scheduler();
        this.checkpoint = checkpoint;
        this.source = source;
        this.model = model;
        storeRetry = new Retry(scheduler, BACKOFF, log, "read the store for the projection " + name);
    }

    void start(Runnable whenEnded) {
        node.committer().listen(this);
        thread = scheduler.forkPlatform("projection-" + name, () -> {
            thread = Thread.currentThread();
            String label = "the projection " + name;
            RuntimeLoop.run(scheduler, label, () -> !isStopping(), this::stepOrBackOff);
            RuntimeLoop.runOnce(label, this::leave);
            RuntimeLoop.runOnce(label, whenEnded);
            ended = true;
        });
    }

    @Override
    public void appended(long commit, Journal.Appends events) {
        List<Journal.Appended> rows = events.of(source.type().name());
        if (!rows.isEmpty()) {
            source.recent().add(commit, rows);
            nudge();
        }
    }

    @Override
    public void joined(long incarnation) {
        nudge();
    }

    /** Has it look at the store again. */
    void nudge() {
        if (!news) {
            news = true;
            wake();
        }
    }

    /** Has it look at the store again, even if it is pausing after a failure. */
    void retryNow() {
        retryNow = true;
        news = true;
        wake();
    }

    boolean runsElsewhere() {
        return runsElsewhere;
    }

    /** Returns whether it has passed the start gate. */
    boolean isStarted() {
        return demanded || node.started().getAsBoolean();
    }

    /** Lets it pass the start gate, since a caller is about to wait for it. */
    void demand() {
        demanded = true;
    }

    /** Has it go on at once, and blocks until it has got further or this time is up. */
    Wait.Outcome hurry(long nanos) {
        long before = steps;
        awaited = true;
        news = true;
        wake();
        return node.mailContext().await("the projection " + name, nanos, () -> steps != before);
    }

    /** Returns what it sleeps on, or null if it is awake. */
    ProjectionMonitor.@Nullable Sleeper sleeper() {
        return sleeper;
    }

    /** Describes the running call to the projector, if the watchdog has found it stuck. */
    Optional<String> hang() {
        return Optional.ofNullable(round).flatMap(Round::hang);
    }

    /** Shows a stuck call in the status on other nodes, once for each round. */
    void reportHang() {
        Round running = round;
        if (running != null && !running.equals(reportedAsHanging)) {
            running.hang().ifPresent(hang -> {
                checkpoint.report(running.saved(), hang);
                reportedAsHanging = running;
            });
        }
    }

    /** Deletes what was kept of deleted entities, as far as all projections have passed it (D13). Any thread. */
    void purge() {
        ProjectedType type = source.type();
        boolean purged = DeletedEvents.purge(node.database(), type.name());
        if (purged || !type.latestOnly()) { // a state actor's feed always owes laps, which the sweeper paces
            var _ = FeedLaps.walk(node.database(), type.name(), type.latestOnly(), PRUNE_PAGES);
        }
    }

    void stop() {
        stopping = true;
        wake();
        Thread running = thread;
        if (running != null
                && !running.equals(Thread.currentThread())
                && !awaitEnd(Target.nanos(node.mailContext().limits().close(), "limit"))) {
            log.warn("The projection {} is still handling an event, so it is interrupted", name);
            scheduler.interrupt(running);
            awaitEnd(GRACE_NANOS);
        }
    }

    private boolean awaitEnd(long nanos) {
        return node.mailContext().await("the projection " + name, nanos, () -> ended) == Wait.Outcome.OVER;
    }

    private void wake() {
        Thread running = thread;
        if (running != null) {
            scheduler.unpark(running);
        }
    }

    private boolean isStopping() {
        return stopping || node.isClosing();
    }

    private void leave() {
        node.committer().unlisten(this);
        source.recent().setWanted(false);
        try {
            checkpoint.release();
            DeletedEvents.purge(node.database(), source.type().name());
        } catch (StoreException e) {
            log.warn("The projection {} stays with this node until the node leaves: {}", name, e.toString());
        }
    }

    private void stepOrBackOff() {
        Thread.interrupted(); // a late one that was meant for the projector would end every sleep at once
        try {
            step();
            storeRetry.succeeded();
        } catch (StoreException e) {
            if (!isStopping()) {
                var _ = storeRetry.pauseAfter(e, this::isStopping);
            }
        }
    }

    private void step() {
        if (!isStarted()) {
            scheduler.poll(GATHER_NANOS, Long.MAX_VALUE);
            return;
        }
        news = false;
        retryNow = false;
        Checkpoint.Saved saved = checkpoint.refresh();
        boolean held = checkpoint.isHeldHere(saved);
        runsElsewhere = !held
                && saved.holder() != null
                && saved.runner() != node.lease().node();
        source.recent().setWanted(held && !source.type().latestOnly());
        if (held) {
            advance(saved);
        } else if (!checkpoint.claimIfFree(saved)) {
            pause(ProjectionMonitor.POLL_NANOS, () -> false);
            if (runsElsewhere) {
                sleep(saved, false);
            }
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    private void advance(Checkpoint.Saved saved) {
        Round done = runRound(saved);
        boolean moved = !done.progress().equals(saved.progress());
        Round.Stall stall = done.stall();
        if (stall != null) {
            stalled(saved, done.progress(), stall);
            return;
        }
        failures = 0;
        if (moved || (saved.problem() != null && done.reachedEnd())) {
            checkpoint.save(saved, done.progress(), null);
            if (saved.problem() != null) {
                log.info("The projection {} goes on", name);
            }
            steps++;
        }
        if (!moved || node.nanoTime() - purgedAt > PURGE_NANOS) {
            purge();
            purgedAt = node.nanoTime();
        }
        if (done.reachedEnd()) {
            pause(GATHER_NANOS, () -> awaited);
            awaited = false;
            if (!moved) {
                sleep(saved, true);
            }
        }
    }

    private Round runRound(Checkpoint.Saved saved) {
        var next = new Round(name, source, model, saved, () -> !isStopping() && checkpoint.isHeldHere(saved));
        round = next;
        try {
            next.run();
            return next;
        } catch (RuntimeException | Error e) { // a failed read is no reason to repeat what was handled
            if (!next.progress().equals(saved.progress())) {
                checkpoint.save(saved, next.progress(), null);
            }
            throw e;
        } finally {
            round = null;
            reportedAsHanging = null;
        }
    }

    /**
     * Stores a stall and pauses. At an event of a newer release it gives the projection up for that time, so that a node
     * which can read the event takes it (C5). That counts as a stall only if no node has moved it on meanwhile.
     */
    private void stalled(Checkpoint.Saved saved, FeedProgress reached, Round.Stall stall) {
        failures = reached.cursor().equals(stalledAt) ? failures + 1 : 1;
        stalledAt = reached.cursor();
        boolean handOver = stall.needsNewerRelease() && checkpoint.isShared();
        if (handOver && failures == 1) {
            log.info(
                    "The projection {} is left to a node that can read {}, which a newer release wrote",
                    name,
                    stall.where());
            checkpoint.save(saved, reached, reached.equals(saved.progress()) ? saved.problem() : null);
        } else {
            String problem = "Attempt " + failures + " at " + stall.where() + " failed: " + textOf(stall.cause());
            String text = problem.substring(0, Math.min(problem.length(), PROBLEM_CHARS));
            checkpoint.save(saved, reached, new Checkpoint.Problem(text, stall.isAtItem() ? stall.where() : null));
            if (Integer.bitCount(failures) == 1) {
                RuntimeLoop.runOnce(
                        "logging",
                        () -> log.warn(
                                "The projection {} is stalled at {}, attempt {}",
                                name,
                                stall.where(),
                                failures,
                                stall.cause()));
            }
        }
        if (handOver) {
            checkpoint.release();
        }
        pause(
                handOver
                        ? HANDOVER_NANOS
                        : BACKOFF.delay(failures, scheduler.random().nextDouble())
                                .toNanos(),
                () -> retryNow);
    }

    private static String textOf(Throwable failure) {
        try {
            return failure.toString();
        } catch (RuntimeException _) {
            return failure.getClass().getName(); // the user's exception cannot describe itself
        }
    }

    private void sleep(Checkpoint.Saved saved, boolean running) {
        if (running) {
            source.recent().dropBefore(news ? 0 : Long.MAX_VALUE);
        }
        sleeper = new ProjectionMonitor.Sleeper(
                name,
                source.type().name(),
                running ? saved.progress().cursor() : null,
                checkpoint.isShared() ? saved.epoch() : ProjectionMonitor.ANY_EPOCH);
        long start = node.nanoTime();
        long longest = running ? model.recheckNanos() : Long.MAX_VALUE;
        try {
            while (!news && !isStopping() && !Thread.currentThread().isInterrupted()) {
                long left = longest == Long.MAX_VALUE ? longest : longest - (node.nanoTime() - start);
                if (left <= 0) {
                    model.recheck();
                    return;
                }
                scheduler.park(left);
            }
        } finally {
            sleeper = null;
        }
    }

    private void pause(long nanos, BooleanSupplier cutShort) {
        long end = node.nanoTime() + nanos;
        while (end - node.nanoTime() > 0 && !isStopping() && !cutShort.getAsBoolean() && !Thread.interrupted()) {
            scheduler.park(end - node.nanoTime());
        }
    }
}
