package dev.troupe.core.schedule;

import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.Liveness;
import java.util.Arrays;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks at the speed of an event loop although they may block.
 *
 * <p>There is one {@link Place} per core, and only a {@link Worker} that holds one takes tasks. A worker is a virtual
 * thread, so it can simply block; what matters is that its place goes to another worker first. It hands the place on
 * itself before a wait that the runtime knows of, and before a task whose {@link BlockingProfile} is to block. The
 * first time that a task blocks or computes for long unannounced, the {@link Monitor} takes the place away within a few
 * milliseconds and notes that in the profile. A worker without a place finishes its task, and then becomes a spare.
 */
public final class WorkerScheduler implements TaskScheduler {
    // I1: a queued task is seen by a worker. Whoever queues a task or frees a place then calls signal(), which does
    //     nothing only if a worker is searching or no place is free. A searcher stops counting itself before it looks
    //     at the queues for the last time.
    // I2: `freePlaces` is at most the number of places without a holder.
    private static final long ASKER_SPIN_NANOS = 20_000; // about what a park and unpark of a platform thread cost

    final Place[] places = new Place[Runtime.getRuntime().availableProcessors()];
    final Set<Worker> workers = ConcurrentHashMap.newKeySet();
    final Threads threads;
    final AtomicInteger searching = new AtomicInteger();
    final SpinBudget spinBudget = new SpinBudget();
    final SharingPolicy sharing = new SharingPolicy();
    final AtomicInteger urgentTasks = new AtomicInteger(); // that run beside the places; see activateUrgently
    volatile boolean closed;

    /** Whether long turns have lately made more threads run than there are cores. Written by the monitor. */
    volatile boolean crowded;

    /** Set by any thread that starts to wait, which ends a worker's wait for a batch. Workers clear it now and then. */
    volatile boolean someoneWaits;

    private final Liveness liveness = new Liveness();
    private final Stripes stripes = Stripes.forCores(places.length);

    /** Tasks from threads that have no place, by stripe. */
    final TaskQueue[] inboxes = new TaskQueue[stripes.count()];

    private final AtomicInteger freePlaces = new AtomicInteger(places.length);
    private final Deque<Worker> spares = new ConcurrentLinkedDeque<>();
    private final SystemClock clock;
    private final Monitor monitor;

    private record Unpark(Thread thread) implements Clock.Deadline {
        @Override
        public void run() {
            LockSupport.unpark(thread);
        }

        @Override
        public void abandon() {
            run();
        }
    }

    /** Starts a scheduler for the named system. */
    public WorkerScheduler(String system, boolean addCarriers) {
        for (int i = 0; i < places.length; i++) {
            places[i] = new Place();
        }
        Arrays.setAll(inboxes, _ -> new TaskQueue());
        MemoryReserve.restore();
        threads = new Threads(system, stripes);
        clock = new SystemClock(this);
        monitor = new Monitor(this, addCarriers);
        clock.start();
        monitor.start();
    }

    @Override
    public void activate(Task task) {
        add(inboxes[stripes.current()], task);
    }

    /**
     * Beside long turns, a queued task waits milliseconds for the operating system to give a place's holder its next time
     * slice. A worker that is woken now runs at once, on the carrier that a virtual asker is about to leave. At most one
     * such task for each core runs at a time.
     */
    @Override
    public void activateUrgently(Task task) {
        int running = crowded && !hasFreePlace() ? urgentTasks.get() : places.length;
        if (running < places.length) {
            Headroom.check();
            if (urgentTasks.compareAndSet(running, running + 1)) {
                Worker worker;
                try {
                    worker = spareOrNewWorker();
                } catch (VirtualMachineError e) {
                    urgentTasks.decrementAndGet();
                    throw e;
                }
                worker.wakeFor(task);
                return;
            }
        }
        activate(task);
    }

    /** Queues a task. If this throws, it has not. */
    void add(TaskQueue queue, Task task) {
        queue.add(task);
        try {
            signal();
        } catch (VirtualMachineError e) {
            // The task is queued, and the monitor will see it.
        }
    }

    /** Gives a free place to a worker, unless one is already looking for work. */
    void signal() {
        while (searching.get() == 0 && freePlaces.get() > 0) {
            Headroom.check();
            if (!searching.compareAndSet(0, 1)) {
                return;
            }
            Worker worker;
            try {
                worker = freePlaces.get() == 0 ? null : spareOrNewWorker();
            } catch (VirtualMachineError e) {
                searching.decrementAndGet();
                throw e;
            }
            if (worker != null && reservePlace()) {
                worker.wakeWith(assignPlace(worker));
                monitor.placeTaken();
                return;
            }
            searching.decrementAndGet();
            if (worker != null) {
                addSpare(worker);
            }
        }
    }

    private Worker spareOrNewWorker() {
        Worker worker = spares.pollFirst();
        if (worker == null) {
            worker = new Worker(this, false);
            worker.thread.start();
        }
        return worker;
    }

    /** Returns a free place, now held by the worker, or null. */
    @Nullable
    Place takePlace(Worker worker) {
        if (!reservePlace()) {
            return null;
        }
        Place place = assignPlace(worker);
        monitor.placeTaken();
        return place;
    }

    private boolean reservePlace() {
        for (int free = freePlaces.get(); free > 0; free = freePlaces.get()) {
            if (freePlaces.compareAndSet(free, free - 1)) {
                return true;
            }
        }
        return false;
    }

    private Place assignPlace(Worker worker) {
        for (int i = 0; ; i = (i + 1) % places.length) {
            if (places[i].holder.get() == null && places[i].holder.compareAndSet(null, worker)) {
                return places[i];
            }
        }
    }

    /** Frees a place, unless the worker has lost it already. */
    void free(Place place, Worker worker) {
        if (place.holder.compareAndSet(worker, null)) {
            freePlaces.incrementAndGet();
        }
    }

    boolean hasFreePlace() {
        return freePlaces.get() > 0;
    }

    boolean allPlacesFree() {
        return freePlaces.get() == places.length;
    }

    void addSpare(Worker worker) {
        spares.addFirst(worker);
        if (closed) {
            trimSpares(0);
        }
    }

    /** Ends the spare workers that have waited longest, down to this many. */
    void trimSpares(int keep) {
        for (int extra = spares.size() - keep; extra > 0; extra--) {
            Worker spare = spares.pollLast();
            if (spare != null) {
                spare.retire();
            }
        }
    }

    /** Returns whether a thread that has no place has queued a task. */
    boolean hasMail() {
        for (TaskQueue inbox : inboxes) {
            if (!inbox.isEmpty()) {
                return true;
            }
        }
        return false;
    }

    boolean hasWork() {
        if (hasMail()) {
            return true;
        }
        for (Place place : places) {
            if (!place.tasks.isEmpty()) {
                return true;
            }
        }
        return false;
    }

    void signalIfWork() {
        if (searching.get() == 0 && freePlaces.get() > 0 && hasWork()) {
            try {
                signal();
            } catch (OutOfMemoryError _) {
                monitor.wake(); // it tries again at each tick
            }
        }
    }

    /** Returns whether waiting by spinning can work at all. */
    boolean maySpin() {
        return places.length > 1;
    }

    @Override
    public Stripes stripes() {
        return stripes;
    }

    @Override
    public Clock clock() {
        return clock;
    }

    @Override
    public Clock timeouts() {
        return clock;
    }

    @Override
    public Liveness liveness() {
        return liveness;
    }

    @Override
    public RandomGenerator random() {
        return ThreadLocalRandom.current();
    }

    @Override
    public TaskExecutor dedicate(String name) {
        monitor.wake(); // which prunes the threads of earlier dedicated actors
        return new DedicatedThread(name, threads, this);
    }

    @Override
    public Thread fork(Runnable work) {
        Thread thread = threads.virtual(work);
        thread.start();
        return thread;
    }

    @Override
    public Thread forkAbandonable(Runnable work) {
        return Threads.startCollectable(threads::abandonable, work);
    }

    @Override
    public void abandonCurrentThread() {
        threads.forgetCurrent();
        Threads.parkForGood();
    }

    @Override
    public Thread forkPlatform(String name, Runnable work) {
        Thread thread = threads.platform(name, true, work);
        thread.start();
        return thread;
    }

    @Override
    public boolean spin(BooleanSupplier over) {
        noteWait();
        if (Thread.currentThread().isVirtual() || !maySpin()) {
            return false;
        }
        long start = System.nanoTime();
        do {
            if (over.getAsBoolean()) {
                return true;
            }
            Thread.onSpinWait();
        } while (System.nanoTime() - start < ASKER_SPIN_NANOS);
        return false;
    }

    @Override
    public void parkUntimed(UntimedWait self, BooleanSupplier over) {
        noteWait();
        self.parkUntimed(monitor, over);
    }

    private void noteWait() {
        if (!someoneWaits) {
            someoneWaits = true;
        }
    }

    @Override
    public void park(long nanos) {
        LockSupport.parkNanos(nanos);
    }

    /**
     * A timed park of a virtual thread wakes the JDK's timer thread twice, to set its timer and to cancel it. An alarm
     * that is far enough away wakes nobody.
     */
    @Override
    public void poll(long pauseNanos, long limitNanos) {
        long nanos = Math.min(pauseNanos, limitNanos);
        if (nanos < SystemClock.QUIET_DELAY_NANOS
                || closed
                || !Thread.currentThread().isVirtual()) {
            park(nanos);
            return;
        }
        Clock.Alarm alarm = clock.schedule(nanos, new Unpark(Thread.currentThread()));
        LockSupport.park();
        alarm.cancel();
    }

    @Override
    public void unpark(Thread thread) {
        LockSupport.unpark(thread);
    }

    @Override
    public void interrupt(Thread thread) {
        thread.interrupt();
    }

    @Override
    public void close(long graceNanos) {
        closed = true;
        clock.close();
        monitor.close();
        trimSpares(0);
        threads.join(graceNanos);
    }
}
