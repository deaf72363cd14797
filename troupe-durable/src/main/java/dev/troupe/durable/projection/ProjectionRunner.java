package dev.troupe.durable.projection;

import dev.troupe.Backoff;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.Projection;
import dev.troupe.durable.commit.Committer;
import dev.troupe.durable.commit.Completion;
import dev.troupe.durable.store.DeletedEvents;
import dev.troupe.durable.store.Journal;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A projection's thread on one node. It runs rounds while this node holds the bookmark, and stands by while another does. */
final class ProjectionRunner implements Committer.Listener {
    // I1: the projector is called only while a stored bookmark names this node, and its lease still runs by its own
    // clock.
    // I2: every round starts from the bookmark, so a takeover, a rebuild or a failed save needs no other path.
    private static final Logger log = LoggerFactory.getLogger(Projection.class);
    private static final Backoff BACKOFF = Backoff.exponential(Duration.ofMillis(20), Duration.ofSeconds(5));
    private static final long SAVE_NANOS = 500_000_000;
    private static final long GATHER_NANOS = 20_000_000; // a round costs two synced writes, so let events gather
    private static final long POLL_NANOS = 200_000_000; // for what other nodes do
    private static final long PURGE_NANOS = 1_000_000_000;
    private static final long GRACE_NANOS = 1_000_000_000;
    private static final int PROBLEM_CHARS = 2000;

    private final String name;
    private final ProjectionContext node;
    private final Scheduler scheduler;
    private final Checkpoint bookmark;
    private final Round.Setting setting;
    private volatile @Nullable Thread thread;
    private volatile boolean news; // something was committed since the round began
    private volatile boolean awaited; // so events are not left to gather
    private volatile boolean active; // the last look found this node in charge
    private volatile long steps;
    private volatile boolean stopping;
    private volatile boolean ended;
    private int failures; // the runner's thread only: rounds in a row that failed at one place
    private long purgedAt; // the runner's thread only

    ProjectionRunner(String name, ProjectionContext node, Checkpoint bookmark, Round.Setting setting) {
        this.name = name;
        this.node = node;
        this.scheduler = node.mailContext().scheduler();
        this.bookmark = bookmark;
        this.setting = setting;
    }

    void start(Runnable whenEnded) {
        node.committer().listen(this);
        thread = scheduler.forkPlatform("projection-" + name, () -> {
            try {
                run();
            } finally {
                node.committer().unlisten(this);
                whenEnded.run();
                ended = true;
            }
        });
    }

    @Override
    public void appended(long commit, Journal.Appends events) {
        if (active) {
            setting.rows().committed(commit, events.of(setting.type()));
        }
        nudge();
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

    /** Has it go on at once, and blocks until it has got further or this time is up. */
    Wait.Outcome hurry(long nanos) {
        long before = steps;
        awaited = true;
        wake();
        return Completion.poll(node.mailContext(), "the projection " + name, nanos, () -> steps != before);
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
        return Completion.poll(node.mailContext(), "the projection " + name, nanos, () -> ended) == Wait.Outcome.OVER;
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

    private void run() {
        thread = Thread.currentThread();
        while (!isStopping() && !node.started().getAsBoolean()) {
            scheduler.park(GATHER_NANOS);
        }
        while (!isStopping()) {
            try {
                step();
            } catch (RuntimeException | Error e) {
                if (failures++ == 0 && !isStopping()) {
                    log.warn("The projection {} is held up: {}", name, e.toString());
                }
                backOff();
            }
        }
        try {
            bookmark.release(node.lease().node());
            DeletedEvents.purge(node.database(), setting.type());
        } catch (RuntimeException e) {
            log.warn("The projection {} stays with this node until the node leaves: {}", name, e.toString());
        }
    }

    private void step() {
        news = false;
        long me = node.lease().node();
        bookmark.show();
        Checkpoint.Saved saved = bookmark.read();
        active = isInCharge(me, saved);
        if (active) {
            advance(me, saved);
        } else if (saved.holder() == null && saved.runner() != me) {
            bookmark.claim(saved, me);
        } else {
            pause(POLL_NANOS, () -> false);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    private void advance(long me, Checkpoint.Saved saved) {
        long start = now();
        var round = new Round(
                setting,
                saved.cursor(),
                () -> !node.isClosing() && !stopping && isInCharge(me, saved),
                () -> now() - start > SAVE_NANOS);
        try {
            round.run();
        } catch (RuntimeException | Error e) { // a read failed, which is no reason to repeat what was handled
            if (round.handled() > 0) {
                bookmark.save(saved, round.cursor(), round.handled(), null);
            }
            throw e;
        }
        boolean moved = !round.cursor().equals(saved.cursor());
        Round.Stall stall = round.stall();
        if (stall != null) {
            failures = moved ? 1 : failures + 1;
            if (Integer.bitCount(failures) == 1) {
                log.warn(
                        "The projection {} is stalled at {}, attempt {}", name, stall.where(), failures, stall.cause());
            }
            String problem = "Attempt " + failures + " at " + stall.where() + " failed: " + stall.cause();
            problem = problem.substring(0, Math.min(problem.length(), PROBLEM_CHARS));
            bookmark.save(saved, round.cursor(), round.handled(), problem);
            backOff();
            return;
        }
        failures = 0;
        if (moved) {
            bookmark.save(saved, round.cursor(), round.handled(), null);
            if (saved.problem() != null) {
                log.info("The projection {} goes on", name);
            }
            steps++;
        }
        if (!moved || now() - purgedAt > PURGE_NANOS) {
            DeletedEvents.purge(node.database(), setting.type());
            purgedAt = now();
        }
        if (!moved || round.reachedEnd()) {
            pause(GATHER_NANOS, () -> awaited);
            awaited = false;
        }
        if (!moved && !news && !isStopping()) {
            scheduler.park(node.database().isShared() ? POLL_NANOS : Long.MAX_VALUE);
        }
    }

    private boolean isInCharge(long me, Checkpoint.Saved saved) {
        return bookmark instanceof MemoryCheckpoint || (saved.runner() == me && holdsLease(me, saved));
    }

    private boolean holdsLease(long me, Checkpoint.Saved saved) {
        return !node.database().isShared()
                || (node.lease().node() == me && now() - node.lease().renewedNanos() < saved.leaseMillis() * 1_000_000);
    }

    private void backOff() {
        pause(BACKOFF.delay(failures, scheduler.random().nextDouble()).toNanos(), () -> false);
    }

    private void pause(long nanos, BooleanSupplier cutShort) {
        for (long end = now() + nanos; end - now() > 0 && !isStopping() && !cutShort.getAsBoolean(); ) {
            scheduler.park(end - now());
        }
    }

    private long now() {
        return scheduler.timeouts().nanoTime();
    }
}
