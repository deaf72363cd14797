package dev.troupe.core.cell;

import dev.troupe.core.spi.thread.Clock;

/**
 * Knows when an entity's instance has gone without a turn for its idle time, and then requests its passivation. A turn
 * only notes the time; the alarm is set again when it rings early. Turn owner only.
 */
final class IdleTimer {
    private final Cell<?> cell;
    private final Clock clock;
    private final long idleNanos;
    private Clock.Alarm alarm;
    private long lastTurnNanos;
    private boolean checksRarely; // whether the alarm is further off than the idle time

    IdleTimer(Cell<?> cell) {
        this.cell = cell;
        clock = cell.mailContext().scheduler().clock();
        idleNanos = cell.settings().idleNanos();
        lastTurnNanos = clock.nanoTime();
        alarm = schedule(idleNanos);
    }

    void afterTurn() {
        lastTurnNanos = clock.nanoTime();
        if (checksRarely) {
            checksRarely = false;
            checkIn(idleNanos);
        }
    }

    boolean isDue() {
        return quietNanos() >= idleNanos;
    }

    /** Sets the next alarm, after one that did not passivate the instance. */
    void reschedule() {
        long quietNanos = quietNanos();
        if (quietNanos < idleNanos) {
            checkIn(idleNanos - quietNanos);
        } else {
            long period = clock.checkPeriod(idleNanos, quietNanos);
            checksRarely = period > idleNanos;
            checkIn(period);
        }
    }

    void cancel() {
        alarm.cancel();
    }

    private long quietNanos() {
        return clock.nanoTime() - lastTurnNanos;
    }

    private void checkIn(long nanos) {
        alarm.cancel();
        alarm = schedule(nanos);
    }

    private Clock.Alarm schedule(long nanos) {
        return clock.schedule(nanos, () -> cell.request(new ControlRequest.PassivateIfDue()));
    }
}
