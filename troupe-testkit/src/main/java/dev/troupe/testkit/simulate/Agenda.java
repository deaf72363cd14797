package dev.troupe.testkit.simulate;

import dev.troupe.core.schedule.TaskRunner;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.testkit.time.Timetable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * What could run next, and the seed's choice among it. Guarded by the baton.
 *
 * <p>A uniform choice rarely holds one actor back for long, which many races need. So each actor and thread has a random
 * priority, and a choice is the best of a few random candidates. How few, how often a sender is interrupted, and
 * whether steps stall as they would in a garbage collection, differs from seed to seed.
 */
final class Agenda {
    private static final long LONGEST_STEP_NANOS = 100_000;
    private static final long LONGEST_STALL_NANOS = 5_000_000;
    private static final double[] STALL_CHANCES = {0, 0.05};
    private static final int[] TOURNAMENT_SIZES = {1, 1, 2, 8};
    private static final double[] YIELD_CHANCES = {0, 0.1, 0.5, 1};
    private static final int STEPS_PER_NEW_PRIORITY = 20;

    /** Something that can run. */
    sealed interface Candidate permits Strand, Job {
        Machine machine();

        Object owner();
    }

    /** Work for any idle worker of a machine. */
    record Job(Machine machine, Object owner, Consumer<TaskRunner> work) implements Candidate {}

    final Timetable time = new Timetable();
    private final RandomGenerator random;
    private final int tournamentSize;
    private final double yieldChance;
    private final double stallChance;
    private final List<Candidate> ready = new ArrayList<>();
    private final IdentityHashMap<Object, Integer> priorities = new IdentityHashMap<>();
    private final List<Strand> pollers = new ArrayList<>();
    private final Deque<Strand> heldBack = new ArrayDeque<>();
    private final Deque<Strand> settling = new ArrayDeque<>();

    Agenda(RandomGenerator random) {
        this.random = random;
        tournamentSize = TOURNAMENT_SIZES[random.nextInt(TOURNAMENT_SIZES.length)];
        yieldChance = YIELD_CHANCES[random.nextInt(YIELD_CHANCES.length)];
        stallChance = STALL_CHANCES[random.nextInt(STALL_CHANCES.length)];
    }

    void add(Candidate candidate) {
        ready.add(candidate);
    }

    /** Decides whether a running strand makes way. If so, it is ready again at once or after the others have had a run. */
    boolean yields(Strand strand) {
        if (ready.isEmpty() || random.nextDouble() >= yieldChance) {
            return false;
        }
        progress();
        if (random.nextBoolean()) {
            ready.add(strand);
        } else {
            heldBack.addLast(strand);
            time.schedule(random.nextLong(LONGEST_STALL_NANOS), () -> {
                if (heldBack.remove(strand)) {
                    ready.add(strand);
                }
            });
        }
        return true;
    }

    /** Keeps a strand waiting for a time that no unpark cuts short. */
    void stall(Strand strand, long nanos) {
        time.schedule(nanos, () -> ready.add(strand));
    }

    /** Runs nothing of a machine for a time. */
    void suspend(Machine machine, long nanos) {
        machine.suspendedUntilNanos = Math.max(machine.suspendedUntilNanos, time.after(nanos));
        time.schedule(nanos, () -> {
            if (machine.suspendedUntilNanos <= time.nanoTime()) {
                resume(machine);
            }
        });
    }

    void resume(Machine machine) {
        machine.suspendedUntilNanos = 0;
        ready.addAll(machine.heldWhileSuspended);
        machine.heldWhileSuspended.clear();
    }

    /** Has the strand run once nothing else can. */
    void addLast(Strand strand) {
        settling.addLast(strand);
    }

    /** Parks a strand. It wakes after the pause if anything happens meanwhile, and at the limit in any case. */
    void park(Strand strand, long pauseNanos, long limitNanos) {
        strand.wakeUp = time.schedule(limitNanos, () -> wake(strand));
        if (pauseNanos < limitNanos) {
            strand.nextLookNanos = time.after(pauseNanos);
            pollers.add(strand);
        }
    }

    /** Ends a strand's park. Returns false if it is not parked. */
    boolean wake(Strand strand) {
        if (strand.wakeUp == null) {
            return false;
        }
        strand.wakeUp.cancel();
        strand.wakeUp = null;
        pollers.remove(strand);
        return ready.add(strand);
    }

    /** Notes that something other than a fruitless poll has run, so what the pollers wait for may have come. */
    void progress() {
        for (Strand poller : pollers) {
            Objects.requireNonNull(poller.wakeUp).cancel();
            poller.wakeUp = time.schedule(poller.nextLookNanos - time.nanoTime(), () -> wake(poller));
        }
        pollers.clear();
    }

    /** Takes a step in time, or if nothing can run, a jump. Returns what runs next, or null if nothing ever can. */
    @Nullable
    Candidate next() {
        long stepEnd = time.after(
                random.nextLong(random.nextDouble() < stallChance ? LONGEST_STALL_NANOS : LONGEST_STEP_NANOS));
        while (time.runNext(stepEnd)) {
            // All that falls due within the step competes for it.
        }
        time.moveTo(stepEnd);
        while (true) {
            Candidate next =
                    !ready.isEmpty() ? choose() : heldBack.isEmpty() ? settling.pollFirst() : heldBack.removeLast();
            if (next != null && next.machine().suspendedUntilNanos != 0) {
                next.machine().heldWhileSuspended.add(next);
            } else if (next == null ? !time.runNext(Target.FOREVER) : !next.machine().dead) {
                return next;
            }
        }
    }

    private Candidate choose() {
        int best = random.nextInt(ready.size());
        for (int round = 1; round < tournamentSize; round++) {
            int rival = random.nextInt(ready.size());
            best = priority(rival) > priority(best) ? rival : best;
        }
        Collections.swap(ready, best, ready.size() - 1);
        Candidate chosen = ready.removeLast();
        if (random.nextInt(STEPS_PER_NEW_PRIORITY) == 0) {
            priorities.remove(chosen.owner());
        }
        return chosen;
    }

    private int priority(int index) {
        return priorities.computeIfAbsent(ready.get(index).owner(), _ -> random.nextInt());
    }
}
