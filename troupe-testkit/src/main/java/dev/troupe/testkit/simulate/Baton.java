package dev.troupe.testkit.simulate;

import dev.troupe.core.schedule.Threads;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.testkit.time.Timetable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lets one {@link Strand} run at a time. The JDK has no public way to schedule virtual threads, so these are real ones,
 * and each hands the baton to the {@link Agenda}'s choice when it waits, yields or ends. A worker that picks another job
 * runs it itself, so most steps switch no thread.
 *
 * <p>User code may also block where the simulation cannot see it: on a future, a latch or a lock. The thread that called
 * {@link #run} watches for that, as a referee, and takes the baton from such a <em>stray</em>. A stray that wakes runs its
 * own code up to its next call into Troupe, and waits for the baton there.
 */
public final class Baton {
    // I1: only the holder calls into the runtime, so the order of those calls follows from the seed.
    // I2: no choice is made while a stray is awake and not yet back, so its return is not a matter of real time.
    // I3: a strand that does not get the baton again simply stays parked, and is collected with the simulation.

    private static final ThreadLocal<@Nullable Strand> CURRENT = new ThreadLocal<>();
    private static final long MAX_STEPS = 1_000_000;
    private static final long LOOK_EVERY_NANOS = 50_000;

    private static final long FIRST_LOOKS_EVERY_NANOS =
            1_000_000; // most schedules have no stray, and each look takes CPU
    private static final Duration LONG_FOR_THE_OUTSIDE = Duration.ofSeconds(1);
    private static final Duration LONG_FOR_A_STEP = Duration.ofSeconds(60);

    private final Machine home = new Machine();
    private final Thread referee = Thread.currentThread();
    private final RandomGenerator chance;
    private final Agenda agenda;

    private boolean hasHadStrays; // the referee only

    // Written under this.
    private final Map<Thread, Strand> strands = new LinkedHashMap<>();
    private final List<Strand> strays = new ArrayList<>();
    private volatile @Nullable Strand holder;
    private volatile long steps;
    private volatile boolean over;
    private @Nullable Throwable failure;
    private final Timetable interludes = new Timetable(); // its time is the count of steps

    /** Prepares a schedule, for the calling thread to {@link #run}. */
    public Baton(long seed) {
        var random = new SplittableRandom(seed);
        chance = random.split();
        agenda = new Agenda(random);
    }

    /** Returns the machine of the test itself, which is never killed. */
    public Machine home() {
        return home;
    }

    /** Returns the virtual time. */
    public Timetable time() {
        return agenda.time;
    }

    /** Returns random numbers whose use does not change the seed's choices. */
    public RandomGenerator chance() {
        return chance;
    }

    // ---- The referee

    /** Runs the test as a strand until it ends or anything fails, and returns that failure. */
    public @Nullable Throwable run(Callable<?> test) {
        fork(home, "the test", () -> {
            test.call();
            end(null);
            return true;
        });
        long seenSteps = -1;
        long sinceNanos = 0;
        while (!over) {
            LockSupport.parkNanos(hasHadStrays ? LOOK_EVERY_NANOS : FIRST_LOOKS_EVERY_NANOS);
            if (steps != seenSteps) {
                seenSteps = steps;
                sinceNanos = System.nanoTime();
            }
            look(seenSteps, Duration.ofNanos(System.nanoTime() - sinceNanos));
        }
        synchronized (this) {
            return failure;
        }
    }

    private void look(long seenSteps, Duration still) {
        Strand running = holder;
        hasHadStrays |= running != null
                && running.thread.getState() != Thread.State.RUNNABLE
                && still.toNanos() > FIRST_LOOKS_EVERY_NANOS / 2;
        if (referee.isInterrupted() || still.compareTo(LONG_FOR_A_STEP) > 0) {
            giveUp("The simulation was interrupted, or made no step for a minute.");
        } else if (running == null || running.isBlocked(true)) {
            synchronized (this) {
                if (steps != seenSteps || holder != running) {
                    return;
                } else if (running != null) {
                    strays.add(running);
                    hasHadStrays = true;
                    agenda.progress();
                }
                if (!pass(true) && still.compareTo(LONG_FOR_THE_OUTSIDE) > 0) {
                    giveUp("Every thread waits, and no timer or timeout is left.");
                }
            }
        }
    }

    private synchronized void giveUp(String why) {
        end(new AssertionError(why
                + strands.values().stream()
                        .filter(strand -> !strand.machine.dead && !strand.machine.idleWorkers.contains(strand))
                        .map(strand -> "\n  " + strand.whereabouts())
                        .collect(Collectors.joining())));
    }

    private synchronized void end(@Nullable Throwable cause) {
        if (!over) {
            failure = cause;
            over = true;
            LockSupport.unpark(referee);
        }
    }

    // ---- Passing the baton

    /** Gives the baton to the next choice. Returns false if nothing can run, even in time. */
    private boolean pass(boolean byReferee) {
        holder = null;
        if (over
                || !strays.stream().allMatch(stray -> stray.back || stray.machine.dead || stray.isBlocked(byReferee))) {
            return true;
        }
        for (Iterator<Strand> all = strays.iterator(); all.hasNext(); ) {
            Strand stray = all.next();
            if (stray.back) {
                all.remove();
                agenda.add(stray);
            }
        }
        if (interludes.runNext(steps)) {
            return true;
        }
        Agenda.Candidate next = agenda.next();
        if (next != null) {
            appoint(next);
        }
        return next != null;
    }

    private void appoint(Agenda.Candidate next) {
        Strand strand = switch (next) {
            case Strand waiting -> waiting;
            case Agenda.Job job -> {
                Strand idle = job.machine().idleWorkers.pollFirst();
                Strand worker = idle != null ? idle : start(job.machine(), "a worker", this::work);
                worker.job = job;
                worker.owner = job.owner();
                yield worker;
            }
        };
        strand.back = false;
        strand.looksAtLock = 0;
        strays.forEach(stray -> stray.looksAtLock = 0);
        long step = steps + 1;
        steps = step;
        if (step > MAX_STEPS) {
            giveUp("The schedule has not ended after " + MAX_STEPS + " steps.");
            return;
        }
        holder = strand;
        if (!strand.thread.equals(Thread.currentThread())) {
            LockSupport.unpark(strand.thread);
        }
    }

    private void await(Strand self) {
        boolean interrupted = false;
        while (holder != self) {
            interrupted |= Thread.interrupted();
            LockSupport.park(this);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Blocks a stray until it has the baton again. */
    public void enter() {
        strand();
    }

    /** Returns the caller's strand, once it has the baton, or null for a thread from outside the simulation. */
    @Nullable
    private Strand strand() {
        Strand self = CURRENT.get();
        if (self != null && holder != self) {
            self.back = true;
            if (holder == null) { // else the holder sees that at its next pass, or failing that, the referee
                synchronized (this) {
                    if (holder == null) {
                        pass(false);
                    }
                }
            }
            await(self);
        }
        return self;
    }

    /** Says what the caller is waiting for, under the lock, and passes the baton unless that returns false. */
    private boolean letGo(Strand self, BooleanSupplier place) {
        while (true) {
            enter();
            synchronized (this) {
                if (holder == self) { // else a thread from outside woke it just as the referee took the baton
                    boolean waits = place.getAsBoolean();
                    if (waits) {
                        pass(false);
                    }
                    return waits;
                }
            }
        }
    }

    private void pause(Predicate<Strand> place) {
        Strand self = strand();
        if (self == null) {
            LockSupport.parkNanos(LOOK_EVERY_NANOS); // an outsider polls, in real time
        } else if (letGo(self, () -> place.test(self))) {
            await(self);
        }
    }

    // ---- Threads

    private Strand start(Machine machine, String name, Function<Strand, Callable<?>> life) {
        var strand = new Strand(machine, name, self -> {
            CURRENT.set(self);
            await(self);
            try {
                life.apply(self).call();
            } catch (Throwable e) {
                enter();
                end(e);
            }
            retire(self);
        });
        strands.put(strand.thread, strand);
        return strand;
    }

    private void retire(Strand self) {
        letGo(self, () -> {
            strands.remove(self.thread);
            agenda.progress();
            return true;
        });
    }

    /** Ends the caller's strand without unwinding it. It never returns. */
    void abandon() {
        retire(Objects.requireNonNull(strand()));
        Threads.parkForGood();
    }

    private Callable<?> work(Strand self) {
        var runner = new OneTurnRunner(this, self.machine);
        return () -> {
            while (true) {
                Objects.requireNonNull(self.job).work().accept(runner);
                pause(_ -> {
                    self.job = null;
                    self.machine.idleWorkers.addFirst(self);
                    agenda.progress();
                    return true;
                });
            }
        };
    }

    /** Starts a strand. Whatever it throws fails the schedule. */
    public Thread fork(Machine machine, String name, Callable<?> work) {
        enter();
        synchronized (this) {
            Strand strand = start(machine, name, _ -> work);
            agenda.add(strand);
            return strand.thread;
        }
    }

    void submit(Agenda.Job job) {
        enter();
        synchronized (this) {
            agenda.add(job);
        }
    }

    /** Has an action ring on a worker of the machine. Alarms that are due ring in order, but may be kept waiting. */
    Clock.Alarm schedule(Machine machine, long delayNanos, Runnable action) {
        enter();
        return time().schedule(delayNanos, () -> {
            machine.dueAlarms.addLast(action);
            agenda.add(new Agenda.Job(machine, machine, _ -> nextAlarm(machine).run()));
        });
    }

    private synchronized Runnable nextAlarm(Machine machine) {
        return machine.dueAlarms.removeFirst();
    }

    /** Runs an action between two steps, this many from now. Returns what calls that off. */
    public synchronized Runnable afterSteps(long count, Runnable action) {
        interludes.moveTo(steps);
        return interludes.schedule(count, () -> appoint(new Agenda.Job(home, this, _ -> action.run())))::cancel;
    }

    /** Runs none of a machine's threads and alarms for a time. */
    public synchronized void suspend(Machine machine, long nanos) {
        agenda.suspend(machine, nanos);
    }

    /** Ends a {@link #suspend} early. */
    public synchronized void resume(Machine machine) {
        agenda.resume(machine);
    }

    // ---- Waits

    /** Lets the seed decide whether something else runs first. */
    public void maybeYield() {
        if (CURRENT.get() != null) {
            pause(agenda::yields);
        }
    }

    /** Ends the caller's step, so that it goes on only when it is chosen again. */
    void makeWay() {
        pause(self -> {
            agenda.progress();
            if (!agenda.yields(self)) {
                agenda.add(self);
            }
            return true;
        });
    }

    /** Blocks for a virtual time as a socket would: an {@link #unpark} neither ends it nor is lost. */
    void stall(long nanos) {
        pause(self -> {
            agenda.progress();
            agenda.stall(self, nanos);
            return true;
        });
    }

    /** Blocks until nothing else can run without a jump in time. */
    public void settle() {
        pause(self -> {
            agenda.progress();
            agenda.addLast(self);
            return true;
        });
    }

    /** Blocks for a virtual time, or until an {@link #unpark} or an interrupt. */
    public void park(long nanos) {
        progress();
        poll(nanos, nanos);
    }

    /** Like {@link #park} for the pause, but sleeps on, up to the limit, for as long as only other polls run. */
    void poll(long pauseNanos, long limitNanos) {
        pause(self -> {
            boolean parks = !self.permit && !self.thread.isInterrupted();
            self.permit = false;
            if (parks) {
                agenda.park(self, pauseNanos, limitNanos);
            }
            return parks;
        });
    }

    /** Notes that the caller has done more than poll. */
    void progress() {
        enter();
        synchronized (this) {
            agenda.progress();
        }
    }

    /** Ends a thread's current or next {@link #park}. */
    public void unpark(Thread thread) {
        enter();
        synchronized (this) {
            Strand strand = strands.get(thread);
            if (strand != null && !agenda.wake(strand)) {
                strand.permit = true;
            }
        }
    }

    void interrupt(Thread thread) {
        enter();
        thread.interrupt();
        unpark(thread);
    }
}
