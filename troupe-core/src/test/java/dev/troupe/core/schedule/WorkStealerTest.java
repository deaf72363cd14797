package dev.troupe.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** G7: a thief leaves a task alone only while its holder is about to get to it. The clock moves as the stealer reads it. */
class WorkStealerTest {
    private static final long TICK_NANOS = 100;

    private final Worker holder = neverStarted();
    private final Place[] places = Stream.generate(Place::new).limit(64).toArray(Place[]::new);
    private final Place own = hold(63);
    private final Place busy = hold(0);
    private boolean mail;
    private boolean stealsBriefTurns = true;
    private long now;
    private Runnable onTick = () -> {};
    private final WorkStealer stealer = new WorkStealer(places, () -> mail, () -> stealsBriefTurns, () -> {
        now += TICK_NANOS;
        onTick.run();
        return now;
    });

    private static Worker neverStarted() {
        var scheduler = new WorkerScheduler("test", false);
        scheduler.close(Long.MAX_VALUE);
        return new Worker(scheduler, false);
    }

    private Place hold(int index) {
        places[index].holder.set(holder);
        return places[index];
    }

    private static Task queueIn(Place place) {
        var task = new NumberedTask(0);
        place.tasks.add(task);
        return task;
    }

    /** Has the holder of {@link #busy} run tasks that each queue another. */
    private void keepBusy(int tasks, long nanosPerTask) {
        for (int i = 0; i < tasks; i++) {
            queueIn(busy);
        }
        onTick = () -> {
            if (now % nanosPerTask == 0) {
                busy.tasks.add(Objects.requireNonNull(busy.tasks.poll()));
            }
        };
    }

    private boolean stealsWithin(int looks) {
        return Stream.generate(() -> stealer.steal(own)).limit(looks).anyMatch(Objects::nonNull);
    }

    @ParameterizedTest
    @CsvSource({"8, 100, false", "1000, 100, true", "8, 1000, true"})
    void itHelpsUnlessTheTasksAreBriefAndFew(int tasks, long nanosPerTask, boolean helps) {
        keepBusy(tasks, nanosPerTask);

        assertThat(stealsWithin(5)).isEqualTo(helps);
    }

    @Test
    void whileStealingDoesNotPayItStillHelpsAHolderThatStandsStill() {
        stealsBriefTurns = false;
        Task task = queueIn(busy);

        assertThat(stealer.steal(own)).isSameAs(task);
    }

    /** The holder may be in a long turn, or waiting for the stealer's carrier. */
    @Test
    void oneLookTakesFromAHolderThatStandsStillHoweverQuickItWas() {
        Task task = queueIn(busy);
        assertThat(stealer.steal(own)).isSameAs(task);

        keepBusy(1, TICK_NANOS);
        assertThat(stealsWithin(10)).isFalse();
        onTick = () -> {};

        assertThat(stealer.steal(own)).isNotNull();
    }

    @Test
    void aBusyQueueDoesNotHideTheOneBehindIt() {
        keepBusy(8, TICK_NANOS);
        Place stuck = hold(1);

        for (int round = 0; round < 10; round++) {
            queueIn(stuck);

            assertThat(stealsWithin(2)).isTrue();
            assertThat(stuck.tasks.isEmpty()).isTrue();
        }
    }

    @Test
    void aPlaceWithNoHolderGoesBeforeAnyWatch() {
        queueIn(busy);
        Task orphan = queueIn(places[1]);

        assertThat(stealer.steal(own)).isSameAs(orphan);
        assertThat(now).isZero();
    }

    @Test
    void aWatchEndsWhenThePlaceIsTakenAway() {
        Task task = queueIn(busy);
        onTick = () -> busy.holder.set(null);

        assertThat(stealer.steal(own)).isSameAs(task);
        assertThat(now).isEqualTo(TICK_NANOS);
    }

    @Test
    void mailEndsAWatchAndAWorkerWithNoPlaceNeverWatches() {
        Task task = queueIn(busy);
        mail = true;

        assertThat(stealer.steal(own)).isNull();
        assertThat(stealer.steal(null)).isSameAs(task);
        assertThat(now).isEqualTo(TICK_NANOS);
    }
}
