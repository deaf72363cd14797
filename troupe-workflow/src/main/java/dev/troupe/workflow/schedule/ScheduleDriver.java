package dev.troupe.workflow.schedule;

import dev.troupe.Backoff;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.spi.Address;
import dev.troupe.workflow.step.StepHost;
import dev.troupe.workflow.table.RunTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Advances a schedule whenever it has something to do. Each node that has registered the schedule has a driver, since only
 * those nodes have its input function. They race, and the schedule's entity lets one win. Between its passes, a driver
 * holds a thread only while a time waits for a run.
 */
final class ScheduleDriver {
    // I1: until it is stopped, either one pass is running or one alarm is set.
    private static final Logger log = LoggerFactory.getLogger(ScheduleDriver.class);
    private static final Backoff RETRY = Backoff.exponential(Duration.ofMillis(200), Duration.ofSeconds(30));
    private static final Duration DATE_CHECK =
            Duration.ofSeconds(2); // an alarm does not notice when the date is changed
    private static final Duration SOON = Duration.ofMillis(50);
    private static final Duration REREAD = Duration.ofSeconds(30); // finds what other nodes have changed

    private final String description;
    private final StepHost host;
    private final Clock clock;
    private final Supplier<ScheduleChange> advance;
    private final Set<String> watched = ConcurrentHashMap.newKeySet(); // the runs that a thread waits for

    // Guarded by this.
    private Clock.@Nullable Alarm alarm;
    private boolean passing;
    private boolean wokenInPass;
    private boolean stopped;

    // The running pass only.
    private int failures;

    private volatile long activeNanos; // the running pass writes it

    ScheduleDriver(String description, StepHost host, Supplier<ScheduleChange> advance) {
        this.description = description;
        this.host = host;
        this.advance = advance;
        clock = host.mailContext().scheduler().clock();
        activeNanos = clock.nanoTime();
    }

    /** Makes a pass soon. It does not block. */
    synchronized void wake() {
        cancelAlarm();
        if (passing) {
            wokenInPass = true;
        } else if (!isStopped() && !host.node().isStarted()) {
            sleep(SOON);
        } else if (!isStopped()) {
            host.mailContext().fork(this::pass);
            passing = true;
        }
    }

    synchronized void stop() {
        stopped = true;
        cancelAlarm();
    }

    synchronized boolean isStopped() {
        return stopped || host.isClosing();
    }

    synchronized boolean isPassing() {
        return passing;
    }

    private void pass() {
        Duration idle = REREAD;
        try {
            Instant began = clock.now();
            ScheduleChange change = advance.get();
            failures = 0;
            if (change.toStart() != null) {
                activeNanos = clock.nanoTime();
            }
            watch(change.awaitedRun());
            idle = shorter(
                    change.idleTime().minus(Duration.between(began, clock.now())),
                    Duration.ofNanos(clock.checkPeriod(REREAD.toNanos(), quietNanos())));
        } catch (ScheduleHandle.Removed _) {
            stop();
        } catch (RuntimeException | Error e) {
            idle = RETRY.delay(
                    ++failures, host.mailContext().scheduler().random().nextDouble());
            if (!isStopped() && Integer.bitCount(failures) == 1) {
                log.warn("{} could not go on, and keeps trying (attempt {})", description, failures, e);
            }
        } finally {
            endPass(idle);
        }
    }

    private synchronized void endPass(Duration idle) {
        passing = false;
        if (wokenInPass || !idle.isPositive()) {
            wokenInPass = false;
            wake();
        } else {
            sleep(idle);
        }
    }

    /** Makes a pass when a run has ended. This waits for the run's journal, so the run can leave memory. */
    private void watch(@Nullable String run) {
        if (run == null || !watched.add(run)) {
            return;
        }
        try {
            host.mailContext().fork(() -> awaitEnd(run));
        } catch (RuntimeException | Error e) {
            watched.remove(run);
            throw e;
        }
    }

    private void awaitEnd(String run) {
        try {
            long seq = -1;
            do {
                seq = host.node().awaitEvents(new Address(host.workflow(), run), seq, Target.FOREVER);
            } while (!isStopped() && isStoredAsOpen(run));
        } catch (StoreException e) {
            log.debug("{} could not wait for its run, and looks again later", description, e);
            return;
        } finally {
            watched.remove(run);
        }
        wake();
    }

    /** Returns whether a run's row says that it is open. It blocks. */
    boolean isStoredAsOpen(String run) {
        return RunTable.get(host.node().reads(), host.workflow(), run)
                .filter(found -> !found.state().isEnded())
                .isPresent();
    }

    private void sleep(Duration time) {
        sleepUntil(clock.now(), clock.now().plus(time));
    }

    /** Wakes at a date, or as soon as the date is found to have been set back. */
    private synchronized void sleepUntil(Instant from, Instant until) {
        Instant now = clock.now();
        if (!now.isBefore(until) || now.isBefore(from)) {
            wake();
        } else if (!isStopped() && !passing) {
            cancelAlarm();
            long check = clock.checkPeriod(DATE_CHECK.toNanos(), quietNanos());
            alarm = clock.schedule(
                    Math.min(check, Duration.between(now, until).toNanos()), () -> sleepUntil(now, until));
        }
    }

    private long quietNanos() {
        return clock.nanoTime() - activeNanos;
    }

    private void cancelAlarm() {
        if (alarm != null) {
            alarm.cancel();
            alarm = null;
        }
    }

    private static Duration shorter(Duration one, Duration other) {
        return one.compareTo(other) < 0 ? one : other;
    }
}
