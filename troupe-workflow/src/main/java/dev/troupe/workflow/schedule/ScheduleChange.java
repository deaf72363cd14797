package dev.troupe.workflow.schedule;

import dev.troupe.core.spi.log.Paths;
import dev.troupe.workflow.Cron;
import dev.troupe.workflow.ScheduleOptions.CatchUp;
import dev.troupe.workflow.ScheduleOptions.Overlap;
import dev.troupe.workflow.ScheduleStatus;
import dev.troupe.workflow.schedule.ScheduleState.Backfill;
import dev.troupe.workflow.schedule.ScheduleState.Definition;
import dev.troupe.workflow.schedule.ScheduleState.OpenRun;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out a schedule's next state, and the runs to start and cancel with it. All of the policies are here. One thread. */
final class ScheduleChange {
    private static final Duration LATE = Duration.ofMinutes(1);
    private static final Duration CLOCK_ERROR = Duration.ofDays(1);
    private static final int MAX_BACKFILL_TIMES = 100_000;
    private static final int MAX_BACKFILLS = 100;
    private static final int MAX_OPEN = 100;

    /** A run to start, and the time that its input is made from. */
    record Start(String id, Instant time) {}

    private final String name;
    private final Instant now;
    private final List<OpenRun> open;
    private final List<Backfill> backfills;
    private final List<String> cancels = new ArrayList<>();
    private Definition definition;
    private Cron cron;
    private boolean paused;
    private Instant cursor;
    private long started;
    private long skipped;
    private @Nullable String lastRun;
    private @Nullable Start start;
    private boolean waits;

    ScheduleChange(String name, ScheduleState state, Instant now) {
        this.name = name;
        this.now = now;
        definition = state.definition();
        cron = definition.cron();
        paused = state.paused();
        // After a clock that was far ahead has been corrected, the schedule must not stay silent until that date.
        cursor = state.cursor().isAfter(now.plus(CLOCK_ERROR)) ? now : state.cursor();
        started = state.started();
        skipped = state.skipped();
        lastRun = state.lastRun();
        open = new ArrayList<>(state.open());
        backfills = new ArrayList<>(state.backfills());
    }

    // ---- Requests

    /** A new expression applies from now on. The times that the old one has missed are skipped. */
    void redefine(Definition changed) {
        if (!changed.cron().equals(cron)) {
            skipUntil(now);
            cursor = cursor.isAfter(now) ? cursor : now;
            cron = changed.cron();
        }
        definition = changed;
    }

    void pause() {
        paused = true;
    }

    void resume() {
        if (paused) {
            skipUntil(now);
        }
        paused = false;
    }

    void trigger(String id) {
        start(id, now, now);
    }

    void backfill(Instant from, Instant until) {
        if (from.isAfter(until) || from.isAfter(now)) {
            throw new IllegalArgumentException(
                    "A backfill needs a period that begins in the past, but got " + from + " until " + until);
        } else if (from.isBefore(Instant.EPOCH)) {
            throw new IllegalArgumentException("A backfill cannot begin before 1970, but got " + from);
        } else if (backfills.size() >= MAX_BACKFILLS) {
            throw new IllegalStateException(
                    MAX_BACKFILLS + " backfills of " + Paths.quote(name) + " are waiting already");
        }
        var backfill = new Backfill(from.minusNanos(1), until.isAfter(now) ? now : until);
        long times = Stream.iterate(cron.next(backfill.after()), backfill.until()::isAfter, cron::next)
                .limit(MAX_BACKFILL_TIMES + 1)
                .count();
        if (times > MAX_BACKFILL_TIMES) {
            throw new IllegalArgumentException("A backfill may have " + MAX_BACKFILL_TIMES + " times, but " + cron
                    + " has more from " + from + " until " + until);
        } else if (times > 0 && !backfills.contains(backfill)) {
            backfills.add(backfill);
        }
    }

    /**
     * Deals with the times that have come, up to the first that starts a run or has to wait.
     *
     * @param isOpen asks a run whether it is open, and may block
     */
    void advance(Predicate<String> isOpen) {
        if (paused) {
            skipUntil(now);
            return;
        }
        skipLate();
        if (!next().isAfter(now) || !backfills.isEmpty()) {
            open.removeIf(run -> definition.overlap() == Overlap.ALLOW || !isOpen.test(run.id()));
            advanceDue();
        }
    }

    private void skipLate() {
        if (definition.catchUp() == CatchUp.NONE && open.stream().noneMatch(OpenRun::awaited)) {
            skipUntil(now.minus(LATE));
        }
        while (definition.catchUp() != CatchUp.ALL && !cron.next(next()).isAfter(now)) {
            skip();
        }
    }

    private void advanceDue() {
        Instant time = next();
        boolean due = !time.isAfter(now);
        List<OpenRun> overlapping =
                open.stream().filter(run -> due && run.overlaps(time)).toList();
        if (!overlapping.isEmpty() && definition.overlap() == Overlap.SKIP) {
            skip();
        } else if (!open.isEmpty()) {
            waits = true;
            if (definition.overlap() == Overlap.CANCEL) {
                overlapping.forEach(this::cancel);
            }
            // Waiting for a backfill, or for a run that it has cancelled, does not make a time late.
            open.replaceAll(run -> due && run.since() == null ? new OpenRun(run.id(), null, true) : run);
        } else if (due) {
            cursor = time;
            started++;
            start(idOf(time), time, now);
        } else {
            advanceBackfill();
        }
    }

    private void advanceBackfill() {
        Backfill backfill = backfills.removeFirst();
        Instant time = cron.next(backfill.after());
        if (time.isBefore(backfill.until())) {
            start(idOf(time), time, null);
        }
        if (cron.next(time).isBefore(backfill.until())) {
            backfills.addFirst(new Backfill(time, backfill.until()));
        }
    }

    /** From now on, times wait for the run, and do not cancel it again. */
    private void cancel(OpenRun run) {
        cancels.add(run.id());
        open.set(open.indexOf(run), new OpenRun(run.id(), null, false));
    }

    private void start(String id, Instant time, @Nullable Instant since) {
        start = new Start(id, time);
        lastRun = id;
        open.add(new OpenRun(id, since, false));
        if (open.size() > MAX_OPEN) { // only triggers can add so many
            open.remove(1);
        }
    }

    private String idOf(Instant time) {
        return name + "@" + time;
    }

    private void skipUntil(Instant end) {
        while (!next().isAfter(end)) {
            skip();
        }
    }

    private void skip() {
        cursor = next();
        skipped++;
    }

    // ---- The result

    ScheduleState state() {
        return new ScheduleState(
                definition, paused, cursor, started, skipped, lastRun, List.copyOf(open), List.copyOf(backfills));
    }

    @Nullable
    Start toStart() {
        return start;
    }

    List<String> toCancel() {
        return List.copyOf(cancels);
    }

    /** Returns the run that must end before another can start, if there is one. */
    @Nullable
    String awaitedRun() {
        return waits ? open.getFirst().id() : null;
    }

    /** Returns the time until {@link #advance} has more to do, apart from what waits for a run. */
    Duration idleTime() {
        boolean more = !next().isAfter(now) || (!paused && !backfills.isEmpty());
        return more && !waits ? Duration.ZERO : Duration.between(now, more ? cron.next(now) : next());
    }

    ScheduleStatus status() {
        return new ScheduleStatus(
                cron, paused, next(), Optional.ofNullable(lastRun), started, skipped, !backfills.isEmpty());
    }

    private Instant next() {
        return cron.next(cursor);
    }
}
