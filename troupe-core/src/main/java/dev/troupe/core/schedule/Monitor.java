package dev.troupe.core.schedule;

import dev.troupe.core.spi.thread.RuntimeLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the workers every millisecond, so that no turn has to read a clock. It ends long activations, takes the
 * place of a worker that blocks or computes for long, keeps carriers free for other virtual threads (G7), and wakes
 * {@link UntimedWait}s. It parks while the system is idle, and its thread keeps the JVM alive (G10).
 */
final class Monitor implements Consumer<UntimedWait> {
    // I1: the monitor sleeps only while every place is free. It writes `sleeping` and then looks; whoever takes
    //     a place or lists an untimed wait does that first and then calls wake().

    /** The delay before a blocked or long turn is noticed. A tick reads each place once: microseconds, even on 64 cores. */
    private static final long TICK_NANOS = 1_000_000;

    /**
     * Under a light load, a tick can hold the core that a woken worker needs. At 10,000 messages a second on two cores, that
     * raised the p99 from 26 to 32 µs. A free place serves new work without the monitor, so it then ticks this slowly, as
     * Go's does. It speeds up as soon as a worker keeps its place for a tick, the last place is taken, or a thread waits.
     */
    private static final long RELAXED_TICK_NANOS = 10_000_000;

    private static final int CALM_TICKS = 20; // in a row in which no worker kept its place, before the monitor relaxes
    private static final long SLOW_TICK_NANOS = 20_000_000; // while only workers without a place have tasks
    private static final long SLEEP_NANOS = 2_000_000_000; // an idle system only trims its threads
    private static final int IDLE_TICKS = 20; // before it sleeps, since waking it costs a sender a system call
    private static final int LONG_TURN_TICKS = 2; // the least that proves a whole tick in one turn
    private static final int WORKERS_SURVEYED_PER_TICK = 32; // bounds a tick's cost when thousands of workers block
    private static final int TICKS_TO_KEEP_CARRIERS = 500; // starting a carrier costs far more than keeping an idle one
    private static final int TICKS_CROWDED = 100; // after the last long turn; many of the system's time slices
    private static final int TICKS_BETWEEN_TRIMS = 2000; // a trim walks all threads, and only frees memory
    private static final int SPARES_KEPT_WHILE_BUSY = 1024; // about 1 MB of parked virtual threads
    private static final int MAX_LONG_TURNS = 256; // the JDK's limit on carriers

    /** What the monitor has observed of one worker. Monitor thread only. */
    static final class Observation {
        private int sameTurn; // looks in a row that found it in one turn
        private int running; // looks in a row that found it running, with no park in between
        private int parks;
        private long handled; // at the last survey
        private long observedAtTick;
    }

    private final WorkerScheduler scheduler;
    private final boolean addCarriers;
    private final Thread thread;
    private final Queue<UntimedWait> arrivals = new ConcurrentLinkedQueue<>();
    private volatile boolean sleeping;
    private volatile boolean relaxed; // while it ticks slowly, under a light load
    private volatile boolean ended;

    // Monitor thread only.
    private final List<UntimedWait> untimedWaits = new ArrayList<>();
    private final JdkThreads jdkThreads = new JdkThreads(JdkThreads.NAMES);
    private long nextJdkCheckNanos = System.nanoTime() + SLEEP_NANOS;
    private long ticks;
    private long nextSurvey;
    private long surveyedAtNanos = System.nanoTime();
    private long crowdedUntil; // a tick
    private boolean anyInTurn;
    private int longTurns;
    private int carriersClaimed;
    private long carriersNeededAt;
    private int idleTicks;
    private int calmTicks;
    private int busyTicks;
    private int starvedTicks;

    Monitor(WorkerScheduler scheduler, boolean addCarriers) {
        this.scheduler = scheduler;
        this.addCarriers = addCarriers;
        thread = scheduler.threads.platform("monitor", false, this::run);
    }

    void start() {
        thread.start();
    }

    void wake() {
        if (sleeping) {
            sleeping = false;
            LockSupport.unpark(thread);
        }
    }

    /** A worker has taken a place. If that was the last, new work depends on the monitor, which must then tick fast. */
    void placeTaken() {
        if (relaxed && !scheduler.hasFreePlace()) {
            speedUp();
        }
        wake();
    }

    private void speedUp() {
        relaxed = false;
        LockSupport.unpark(thread);
    }

    void close() {
        LockSupport.unpark(thread);
    }

    @Override
    public void accept(UntimedWait untimedWait) {
        arrivals.add(untimedWait);
        if (relaxed) {
            speedUp();
        }
        wake();
        if (ended) {
            releaseArrivals();
        }
    }

    private void run() {
        RuntimeLoop.run(scheduler, "the monitor", () -> !scheduler.closed, this::tick);
        claimCarriers(0);
        ended = true;
        untimedWaits.forEach(UntimedWait::delist);
        releaseArrivals();
    }

    private void tick() {
        Thread.interrupted();
        relaxed = calmTicks >= CALM_TICKS;
        boolean slow = relaxed && scheduler.hasFreePlace() && arrivals.isEmpty();
        LockSupport.parkNanos(this, slow ? RELAXED_TICK_NANOS : TICK_NANOS);
        if (calmTicks >= CALM_TICKS && !relaxed) {
            calmTicks = 0; // it was told to speed up, and must not be woken that way again and again
        }
        relaxed = false;
        sleeping = false;
        ticks++;
        watchUntimedWaits();
        watchPlaces();
        if (ticks >= nextSurvey) {
            survey();
        }
        if (ticks % TICKS_BETWEEN_TRIMS == 0) {
            trim(SPARES_KEPT_WHILE_BUSY);
        }
        scheduler.signalIfWork(); // in case a sender had no stack left to do so
        calmTicks = longTurns > 0 || !untimedWaits.isEmpty() ? 0 : Math.min(calmTicks + 1, CALM_TICKS);
        idleTicks = isIdle() ? idleTicks + 1 : 0;
        if (idleTicks >= IDLE_TICKS) {
            idleTicks = 0;
            calmTicks = 0;
            sleepWhileIdle();
        }
    }

    private boolean isIdle() {
        return scheduler.allPlacesFree() && !scheduler.hasWork() && untimedWaits.isEmpty() && arrivals.isEmpty();
    }

    private void sleepWhileIdle() {
        sleeping = true;
        while (sleeping && isIdle() && !scheduler.closed) {
            ticks += SLOW_TICK_NANOS / TICK_NANOS;
            survey();
            if (anyInTurn) {
                LockSupport.parkNanos(this, SLOW_TICK_NANOS * (1 + scheduler.workers.size() / 256));
            } else {
                claimCarriers(0);
                trim(scheduler.places.length);
                LockSupport.parkNanos(this, SLEEP_NANOS);
            }
            Thread.interrupted();
        }
        sleeping = false;
    }

    private void trim(int spares) {
        scheduler.trimSpares(spares);
        scheduler.threads.prune();
    }

    private void releaseArrivals() {
        for (UntimedWait untimedWait = arrivals.poll(); untimedWait != null; untimedWait = arrivals.poll()) {
            untimedWait.delist();
        }
    }

    private void watchUntimedWaits() {
        for (UntimedWait untimedWait = arrivals.poll(); untimedWait != null; untimedWait = arrivals.poll()) {
            untimedWaits.add(untimedWait);
        }
        untimedWaits.removeIf(untimedWait -> {
            boolean still = untimedWait.isStill();
            if (still) {
                untimedWait.delist();
            }
            return still;
        });
    }

    private void watchPlaces() {
        busyTicks = scheduler.allPlacesFree() ? 0 : busyTicks + 1;
        if (busyTicks > LONG_TURN_TICKS) {
            Carriers.prepare(scheduler.threads);
        }
        starvedTicks = busyTicks > 1 && Carriers.haveQueue() ? starvedTicks + 1 : 0;
        boolean yieldCarrier = starvedTicks > 0 && starvedTicks % 2 == 0;
        for (Place place : scheduler.places) {
            Worker worker = place.holder.get();
            if (worker != null) {
                worker.yieldCarrier = yieldCarrier;
                watch(place, worker);
            }
        }
    }

    private void watch(Place place, Worker worker) {
        BlockingProfile blockingProfile = observe(worker);
        if (worker.observation.running > 1 || (worker.observation.running == 0 && blockingProfile != null)) {
            calmTicks = 0; // it has kept its place since the last tick, or blocks in it
        }
        if (blockingProfile == null) {
            return;
        }
        boolean blocked = worker.observation.running == 0;
        if (blocked || worker.observation.sameTurn > 0) {
            passOnSlot(worker);
        }
        if (blocked) {
            blockingProfile.sawBlocking();
        }
        // The more long turns share the cores, the longer any turn takes, so the longer a turn may last before it loses
        // its place.
        boolean overdue = worker.observation.sameTurn >= LONG_TURN_TICKS + longTurns / scheduler.places.length;
        if (blocked || (overdue && longTurns < MAX_LONG_TURNS && scheduler.hasWork())) {
            crowdedUntil = blocked ? crowdedUntil : ticks + TICKS_CROWDED;
            scheduler.free(place, worker);
            scheduler.signalIfWork();
        }
    }

    /** Updates a worker's observation, and returns the blocking profile of its task, or null if it is between tasks. */
    private @Nullable BlockingProfile observe(Worker worker) {
        Observation seen = worker.observation;
        TaskRunner.ThreadState threadState = worker.threadState;
        BlockingProfile blockingProfile = threadState == null ? null : threadState.blockingProfile();
        if (seen.observedAtTick != ticks) {
            seen.observedAtTick = ticks;
            seen.sameTurn = worker.requestTaskEnd() && blockingProfile != null ? seen.sameTurn + 1 : 0;
            int parks = worker.parks;
            boolean runnable = worker.thread.getState() == Thread.State.RUNNABLE;
            seen.running = !runnable ? 0 : parks == seen.parks ? seen.running + 1 : 1;
            seen.parks = parks;
        }
        return blockingProfile;
    }

    private void passOnSlot(Worker worker) {
        Task task = worker.stealSlot();
        if (task != null) {
            scheduler.activate(task);
        }
    }

    /** Visits all workers, also those without a place, to learn how many carriers they keep to themselves. */
    private void survey() {
        int surveyed = 0;
        int inLongTurn = 0;
        int carriersHeld = 0;
        long turns = 0;
        anyInTurn = false;
        for (Worker worker : scheduler.workers) {
            surveyed++;
            long handled = worker.handled();
            turns += handled - worker.observation.handled;
            worker.observation.handled = handled;
            BlockingProfile blockingProfile = observe(worker);
            anyInTurn |= blockingProfile != null || worker.observation.running > 0;
            if (worker.observation.sameTurn > 0) {
                passOnSlot(worker); // it may have filled the slot just after it lost its place
            }
            if (worker.observation.running > 1 && worker.thread.isVirtual()) {
                boolean longTurn = worker.observation.sameTurn > 0 && !Carriers.isQueued(worker.thread);
                inLongTurn += longTurn ? 1 : 0;
                carriersHeld += longTurn || holdsPlace(worker) ? 1 : 0;
            }
        }
        nextSurvey = ticks + 1 + surveyed / WORKERS_SURVEYED_PER_TICK;
        longTurns = inLongTurn;
        long now = System.nanoTime();
        scheduler.sharing.sample(turns, now - surveyedAtNanos);
        surveyedAtNanos = now;
        if (now - nextJdkCheckNanos >= 0) {
            nextJdkCheckNanos = now + SLEEP_NANOS;
            jdkThreads.check(scheduler.liveness());
        }
        crowdedUntil = scheduler.crowded && longTurns > 0 ? ticks + TICKS_CROWDED : crowdedUntil;
        if (scheduler.crowded != (ticks < crowdedUntil)) { // askers read it, so it is written only to change it
            scheduler.crowded = ticks < crowdedUntil;
        }
        if (carriersHeld > 0) {
            Carriers.prepare(scheduler.threads);
        }
        if (carriersHeld >= carriersClaimed || ticks - carriersNeededAt > TICKS_TO_KEEP_CARRIERS) {
            carriersNeededAt = ticks;
            claimCarriers(carriersHeld);
        }
        if (longTurns > 0) {
            Carriers.wakeCarrier(scheduler.threads);
        }
        if (longTurns >= Carriers.count() && scheduler.hasWork()) {
            rescue();
        }
    }

    private boolean holdsPlace(Worker worker) {
        for (Place place : scheduler.places) {
            if (place.holder.get() == worker) {
                return true;
            }
        }
        return false;
    }

    private void claimCarriers(int count) {
        if (addCarriers && (count > 0 || carriersClaimed > 0)) {
            Carriers.occupy(count - carriersClaimed);
            carriersClaimed = count;
        }
    }

    /** Long turns have every carrier, and there can be no more. A platform thread keeps the other actors going. */
    private void rescue() {
        int rescuers = 0;
        for (Worker worker : scheduler.workers) {
            if (!worker.thread.isVirtual()) {
                if (worker.observation.sameTurn < LONG_TURN_TICKS + rescuers++) {
                    return;
                }
            }
        }
        if (rescuers < MAX_LONG_TURNS) {
            new Worker(scheduler, true).thread.start();
        }
    }
}
