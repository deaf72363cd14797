package dev.troupe.core.schedule;

import dev.troupe.core.spi.thread.RuntimeLoop;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import jdk.management.VirtualThreadSchedulerMXBean;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's pool of carriers for virtual threads, which all systems share. Virtual threads are never preempted, so
 * workers that do not park would starve all others. This keeps one carrier more than such workers occupy. It never goes
 * below the parallelism that it found, and leaves alone a value that the application has set.
 */
final class Carriers {
    private static final int MAX_PARALLELISM = 256; // the JDK's own default limit

    private static final AtomicBoolean loading = new AtomicBoolean();
    private static volatile @Nullable VirtualThreadSchedulerMXBean pool;

    // All guarded by the class.
    private static boolean adjustable = System.getProperty("jdk.virtualThreadScheduler.parallelism") == null;
    private static int base = Runtime.getRuntime().availableProcessors();
    private static int current = base;
    private static int occupied;

    private Carriers() {}

    /** Starts loading the management classes, which takes too long to do on a monitor's thread. */
    static void prepare(Threads threads) {
        if (pool == null && loading.compareAndSet(false, true)) {
            try {
                runAside(threads, Carriers::load);
            } catch (OutOfMemoryError e) {
                loading.set(false);
                throw e;
            }
        }
    }

    private static void load() {
        try {
            pool = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
        } catch (OutOfMemoryError _) {
            loading.set(false); // the next tick tries again
        }
    }

    private static void runAside(Threads threads, Runnable step) {
        threads.platform("carriers", true, () -> RuntimeLoop.runOnce("the work on carriers", step))
                .start();
    }

    /** Returns whether a virtual thread may be waiting for a carrier. */
    static boolean haveQueue() {
        VirtualThreadSchedulerMXBean known = pool;
        return known == null || known.getQueuedVirtualThreadCount() > 0;
    }

    /**
     * Makes a free carrier take the virtual threads that were queued while none was free. Raising the parallelism
     * wakes no carrier. Only a submission to an empty queue does, and a new thread most likely submits to one.
     */
    static void wakeCarrier(Threads threads) {
        VirtualThreadSchedulerMXBean known = pool;
        if (known != null
                && known.getQueuedVirtualThreadCount() > 0
                && known.getMountedVirtualThreadCount() < known.getParallelism()) {
            runAside(threads, () -> threads.virtual(() -> {}).start());
        }
    }

    /**
     * Returns whether a runnable virtual thread is waiting for a carrier, rather than occupying one. Only its
     * description tells the two apart: that of a mounted thread goes on to name the carrier.
     */
    static boolean isQueued(Thread thread) {
        return thread.toString().endsWith("/runnable");
    }

    /** Returns the parallelism as last seen. */
    static synchronized int count() {
        return current;
    }

    /** Changes how many carriers are taken by workers that do not park, and adjusts the pool if it may. */
    static synchronized void occupy(int change) {
        occupied += change;
        VirtualThreadSchedulerMXBean known = pool;
        if (known == null) {
            return;
        }
        if (known.getParallelism() != current) {
            base = current = known.getParallelism();
            adjustable = false;
        }
        int wanted = Math.max(base, Math.min(occupied + 1, MAX_PARALLELISM));
        if (adjustable && wanted != current) {
            try {
                known.setParallelism(wanted);
                current = wanted;
            } catch (IllegalArgumentException overTheApplicationsMaximum) {
                // Stay at the highest value that was accepted.
            }
        }
    }
}
