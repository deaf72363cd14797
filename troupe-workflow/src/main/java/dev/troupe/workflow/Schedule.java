package dev.troupe.workflow;

import dev.troupe.ActorSystem;
import dev.troupe.workflow.schedule.NodeSchedules;
import java.time.Instant;
import java.util.List;

/**
 * Starts a workflow's runs at the times of a {@link Cron}. Each time starts one run in the whole cluster, or is counted as
 * skipped (W6).
 *
 * <!-- given: Workflows<LocalDate, String> reports; -->
 * {@snippet :
 * ZoneId zone = ZoneId.of("Europe/Berlin");
 * Schedule nightly = reports.schedule("nightly", Cron.of("0 3 * * *", zone), time -> LocalDate.ofInstant(time, zone));
 * nightly.pause();
 * }
 *
 * <p>A run's id is the schedule's name and its time, such as {@code nightly@2027-03-14T02:00:00Z}. It has the tag {@link #TAG},
 * with the name as its value.
 *
 * <p>All methods but {@link #name} and {@link #workflow} block until their change is stored, and may not be called in a
 * durable turn. They wait out a failover, and throw {@link dev.troupe.AskException} after the system's ask timeout. Once
 * the schedule is removed, all but {@link #remove} throw {@link java.util.NoSuchElementException}.
 */
public interface Schedule {
    /** The tag by which {@link Workflows#find} finds a schedule's runs. */
    String TAG = "schedule";

    /** Returns the schedules that are registered in a system, in the order in which they were first registered. */
    static List<Schedule> registered(ActorSystem system) {
        return NodeSchedules.registered(system);
    }

    /** Returns its name. */
    String name();

    /** Returns the name of its workflow. */
    String workflow();

    /** Returns where it stands. */
    ScheduleStatus status();

    /** Skips its times, and holds back its backfills, until {@link #resume}. A pause outlasts a deployment. Open runs go on. */
    void pause();

    /** Goes on from the next time. The times of the pause stay skipped, unless you {@link #backfill} them. */
    void resume();

    /** Starts a run now, also while the schedule is paused or a run is open. The input function gets the present time. */
    Run<?> trigger();

    /**
     * Starts a run for each of its times in a past period that has none. They start oldest first, and one after another
     * unless overlap is allowed. It returns once the request is stored.
     *
     * @param from the start of the period, which belongs to it
     * @param until the end, which does not
     * @throws IllegalArgumentException if the period runs backwards, begins in the future or has more than 100,000 times
     * @throws IllegalStateException if 100 backfills are waiting
     */
    void backfill(Instant from, Instant until);

    /** Deletes the schedule, on all nodes, with its counts and its pause. Its runs stay. Registering it again starts afresh. */
    void remove();
}
