package dev.troupe.core.schedule;

import dev.troupe.core.spi.thread.RuntimeLoop;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A thread that takes tasks while it holds a {@link Place}. See {@link WorkerScheduler}. */
final class Worker extends TaskRunner {
    // I1: only this worker fills `slot`, and it replaces it only while it is empty.
    // I2: the slot is emptied before this worker waits or gives up its place.
    // I3: `searching` is true exactly while the scheduler counts this worker as a searcher.

    // Each constant bounds one worker's own work, or compares it with the cost of a park, so none depends on the cores.

    /** About 0.1 ms of the briefest turns. The monitor ends a task of slower ones at its next tick. */
    private static final int TURNS_PER_TASK = 4096;

    /** Handing on the place costs a few microseconds, which this many short waits share. */
    private static final int TURNS_PER_BLOCKING_TASK = 16;

    /** Such a task holds no place, so nobody waits for its end. With waits of 200 µs this is 7% faster than 16. */
    private static final int TURNS_PER_LONG_BLOCKING_TASK = 256;

    /** Staying on one stripe keeps its cache line here; moving on keeps a busy one from starving the rest. */
    private static final int POLLS_PER_INBOX = 64;

    /** Two actors that wake each other keep the place's queue waiting for at most this many turns, or one tick. */
    private static final int SLOT_RUNS_IN_A_ROW = 256;

    /** Reading the clock costs as much as a message, so one activation in 64 is timed. */
    private static final int SAMPLE_MASK = 63;

    /** Far fewer messages than fill the young generation, so a slot is replaced before it can be promoted. */
    private static final int NEW_SLOT_MASK = 4095;

    /** What waking another worker costs. A receiver that would wait longer for its sender's turn is better off queued. */
    private static final long WORK_AFTER_TELL_NANOS = 10_000;

    /** No park is shorter, so a task that ends sooner has not blocked. */
    private static final long BLOCKING_NANOS = 20_000;

    private static final long LONG_BLOCKING_NANOS = 1_000_000;

    /** Long enough for the carrier to take a waiting virtual thread, and 1% of the two ticks between such parks. */
    private static final long YIELD_NANOS = 20_000;

    final Thread thread;

    /** Asks this worker to park briefly, so that other virtual threads get its carrier. */
    volatile boolean yieldCarrier;

    /** Counts this worker's parks between tasks. The monitor reads it, and accepts a stale value. */
    int parks;

    /** What the monitor has noted of this worker. */
    final Monitor.Observation observation = new Monitor.Observation();

    private final WorkerScheduler scheduler;
    private final WorkStealer stealer;
    private final WorkSpinner spinner;
    private final boolean rescuer;
    private volatile @Nullable Place grantedPlace;
    private volatile @Nullable Task grantedTask;
    private volatile boolean retired;

    private volatile RunNextSlot slot = new RunNextSlot(); // written by this worker

    // This worker's thread only.
    private @Nullable Place place;
    private boolean active; // from being given a place until it is a spare again
    private boolean listed = true; // among the spares, or taken from them by a thread that will wake it
    private boolean ended;
    private boolean searching;
    private boolean inboxFirst;
    private boolean eager;
    private int inboxPolls; // picks the stripe: it moves on from one that is empty, or has had its share
    private int slotRuns;
    private int activations;
    private long sampledAt;

    /** A rescuer is a platform thread that works without a place until the queues are empty. */
    Worker(WorkerScheduler scheduler, boolean rescuer) {
        this.scheduler = scheduler;
        this.rescuer = rescuer;
        spinner = new WorkSpinner(scheduler);
        stealer = new WorkStealer(
                scheduler.places, scheduler::hasMail, scheduler.sharing::stealsBriefTurns, System::nanoTime);
        thread = rescuer
                ? scheduler.threads.platform("rescuer", true, this::runThread)
                : scheduler.threads.virtual(this::runThread);
    }

    /** Wakes this spare worker. It now holds the place and counts as a searcher. */
    void wakeWith(Place held) {
        grantedPlace = held;
        LockSupport.unpark(thread);
    }

    /** Wakes this spare worker for one task, which it runs without a place. */
    void wakeFor(Task task) {
        grantedTask = task;
        LockSupport.unpark(thread);
    }

    /** Ends this spare worker. */
    void retire() {
        retired = true;
        LockSupport.unpark(thread);
    }

    private void runThread() {
        RuntimeLoop.run(scheduler, "a worker", () -> !ended, this::serve);
        scheduler.workers.remove(this);
        threadEnded();
    }

    /** Runs for the worker's whole life. After a failure it is called again, and the worker keeps its place. */
    private void serve() {
        scheduler.workers.add(this);
        if (rescuer) {
            rescue();
        } else {
            while (active || awaitPlace()) {
                active = true;
                work();
                listed = false;
                active = false;
            }
        }
        ended = true;
    }

    private void rescue() {
        for (Task task = poll(); task != null; task = poll()) {
            runBesidePlaces(task);
        }
    }

    private void runBesidePlaces(Task task) {
        budget = TURNS_PER_BLOCKING_TASK;
        timeUp = false;
        runGuarded(task, scheduler);
        flush();
    }

    private void runUrgent(Task task) {
        grantedTask = null;
        listed = false;
        try {
            runBesidePlaces(task);
        } finally {
            scheduler.urgentTasks.decrementAndGet();
        }
    }

    private boolean awaitPlace() {
        while (grantedPlace == null) {
            if (retired) {
                return false;
            }
            Task task = grantedTask;
            if (task != null) {
                runUrgent(task);
            }
            if (!listed) {
                scheduler.addSpare(this);
                listed = true;
                continue;
            }
            parks++;
            LockSupport.park(this);
            Thread.interrupted();
        }
        place = grantedPlace;
        grantedPlace = null;
        searching = true;
        spinner.wasWoken();
        return true;
    }

    /** Runs tasks until there are none, or no place to run them from. */
    private void work() {
        while (true) {
            Task task = next();
            if (task == null) {
                if (hasPlace() && search()) { // the monitor may take it just after a task has ended
                    continue;
                }
                leavePlace();
                return;
            }
            if (searching) {
                searching = false;
                scheduler.searching.decrementAndGet();
                scheduler.signalIfWork();
            }
            BlockingProfile blockingProfile = task.blockingProfile();
            if (blockingProfile.blocks()) {
                runWithoutPlace(task, blockingProfile);
            } else {
                runInPlace(task, blockingProfile);
            }
            if (!hasPlace()) {
                flush();
                place = scheduler.takePlace(this);
                if (place == null) {
                    return;
                }
            }
        }
    }

    private void runInPlace(Task task, BlockingProfile blockingProfile) {
        budget = TURNS_PER_TASK;
        eager = blockingProfile.worksAfterTell;
        runGuarded(task, scheduler);
        if (sampledAt != 0) {
            boolean worksAfterTell = System.nanoTime() - sampledAt > WORK_AFTER_TELL_NANOS;
            if (blockingProfile.worksAfterTell != worksAfterTell) {
                blockingProfile.worksAfterTell = worksAfterTell;
            }
            sampledAt = 0;
        }
    }

    private void runWithoutPlace(Task task, BlockingProfile blockingProfile) {
        budget = blockingProfile.blocksForLong ? TURNS_PER_LONG_BLOCKING_TASK : TURNS_PER_BLOCKING_TASK;
        releasePlace();
        long start = System.nanoTime();
        runGuarded(task, scheduler);
        long nanos = System.nanoTime() - start;
        if (blockingProfile.blocksForLong != (nanos > LONG_BLOCKING_NANOS)) {
            blockingProfile.blocksForLong = nanos > LONG_BLOCKING_NANOS;
        }
        if (nanos > BLOCKING_NANOS) {
            blockingProfile.sawBlocking();
        } else {
            blockingProfile.sawQuickRun();
        }
    }

    private boolean hasPlace() {
        return place != null && place.holder.get() == this;
    }

    private @Nullable Task next() {
        Task own = slot.takeClaimed();
        if (own != null && ++slotRuns < SLOT_RUNS_IN_A_ROW && !timeUp) {
            return own;
        }
        slotRuns = 0;
        if (timeUp) {
            if (yieldCarrier) {
                parkBriefly();
            }
            timeUp = false;
        }
        Task queued = own == null ? poll() : pollOwn();
        if (queued == null) {
            return own;
        }
        if (own != null) {
            queue(own);
        }
        return queued;
    }

    /** Parks for real, since Thread.yield() never lets in a thread that was woken from outside the carriers. */
    private void parkBriefly() {
        yieldCarrier = false;
        parks++;
        LockSupport.parkNanos(YIELD_NANOS);
    }

    private @Nullable Task pollOwn() {
        inboxFirst = !inboxFirst;
        Task task = inboxFirst ? pollInbox() : null;
        if (task == null && place != null) {
            task = place.tasks.poll();
        }
        return task == null && !inboxFirst ? pollInbox() : task;
    }

    private @Nullable Task pollInbox() {
        TaskQueue[] inboxes = scheduler.inboxes;
        Task task = inboxes[(inboxPolls / POLLS_PER_INBOX) & (inboxes.length - 1)].poll();
        inboxPolls = (inboxPolls + (task == null ? POLLS_PER_INBOX : 1)) & Integer.MAX_VALUE;
        if (task != null) {
            spinner.tookFromInbox();
        }
        return task;
    }

    private @Nullable Task poll() {
        Task task = pollOwn();
        for (int left = scheduler.inboxes.length - 1; task == null && left > 0; left--) {
            task = pollInbox();
        }
        if (task == null) {
            task = stealer.steal(place);
            if (task != null && !searching) {
                scheduler.signalIfWork(); // for the tasks that were in neither queue for a moment
            }
        }
        return task;
    }

    /** Spins for a moment in case more work comes, unless a thread that this one woke needs the carrier. */
    private boolean search() {
        if (!spinner.maySpin()) {
            return false;
        }
        if (!searching) {
            if (!scheduler.searching.compareAndSet(0, 1)) {
                return false;
            }
            searching = true;
        }
        return spinner.awaitTask();
    }

    private void leavePlace() {
        slot.fill(null, null); // it is empty, but would keep the last sender from being collected
        stealer.forget();
        spinner.leftPlace();
        if (place != null) {
            scheduler.free(place, this);
            place = null;
        }
        if (searching) {
            searching = false;
            scheduler.searching.decrementAndGet();
        }
        scheduler.signalIfWork();
    }

    @Override
    public void activate(Task task) {
        activate(task, null);
    }

    @Override
    public void activate(Task task, Task.@Nullable Owner sender) {
        if (place == null) {
            scheduler.activate(task);
            return;
        }
        if ((++activations & SAMPLE_MASK) == 0 && sampledAt == 0) {
            sampledAt = System.nanoTime();
        }
        if (eager) {
            queue(task);
        } else {
            flush();
            if ((activations & NEW_SLOT_MASK) == 0) {
                renewSlot();
            }
            slot.fill(task, sender);
        }
    }

    private void renewSlot() {
        try {
            slot = new RunNextSlot();
        } catch (OutOfMemoryError _) {
            // The old one serves as well, only slower.
        }
    }

    @Override
    public void requeue(Task rest) {
        flush();
        slot.fill(rest, null);
        slotRuns = SLOT_RUNS_IN_A_ROW;
    }

    @Override
    public void flush() {
        Task task = slot.take();
        if (task != null) {
            eager = true; // a task that has woken several actors is likely to wake more, which then skip the slot
            try {
                queue(task);
            } catch (VirtualMachineError e) {
                slot.task = task;
                throw e;
            }
        }
    }

    @Override
    public void aboutToEnd(Task.Owner owner) {
        slot.claim(owner);
    }

    @Override
    public void releasePlace() {
        if (place == null) {
            flush();
            return;
        }
        Headroom.check();
        Task task = slot.take();
        if (task != null) {
            place.tasks.add(task); // with no signal yet, so that one successor gets both the task and the place
        }
        leavePlace();
    }

    @Override
    public void woke(Thread other) {
        spinner.woke(other);
    }

    @Override
    public void passedWorkOn() {
        spinner.passedWorkOn();
    }

    @Override
    public boolean awaitMoreMail() {
        if (!spinner.maySpin() || place == null || slot.task != null || scheduler.hasWork()) {
            return false;
        }
        spinner.awaitMoreMail();
        return true;
    }

    private void queue(Task task) {
        if (place == null) {
            scheduler.activate(task);
        } else {
            scheduler.add(place.tasks, task);
        }
    }

    /** Empties the slot for the monitor. */
    @Nullable
    Task stealSlot() {
        return slot.steal();
    }

    /** Asks the running task to end after its turn. Returns true if the last such request is still pending. */
    boolean requestTaskEnd() {
        if (timeUp) {
            return true;
        }
        timeUp = true;
        return false;
    }
}
