package dev.troupe.core.schedule;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Makes a system's threads and knows which are alive, so that none outlives it unnoticed (G10). */
public final class Threads {
    private static final long INTERRUPT_EVERY_MILLIS = 50;

    private final String prefix;
    private final ThreadFactory virtualThreads;
    private final Roster<Thread> forks; // virtual threads that run to their end
    private final Set<Thread> alive = ConcurrentHashMap.newKeySet(); // all others
    private volatile boolean someoneEnded; // cleared only by `others`, so it is seldom written

    /** A thread that inherits no thread-locals gets the system's loader, which cannot see into a packed application. */
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();

    Threads(String system, Stripes stripes) {
        forks = new Roster<>(stripes);
        prefix = "troupe-" + system;
        virtualThreads = Thread.ofVirtual()
                .name(prefix)
                .inheritInheritableThreadLocals(false)
                .factory();
    }

    /** Returns an unstarted virtual thread. */
    Thread virtual(Runnable work) {
        Roster<Thread>.Line line = forks.newLine();
        Thread thread = virtualThreads.newThread(() -> {
            try {
                runToEnd(work);
            } finally {
                line.erase();
            }
        });
        thread.setContextClassLoader(loader);
        line.write(thread);
        return thread;
    }

    /** Returns an unstarted virtual thread that may call {@link #forgetCurrent}. */
    Thread abandonable(Runnable work) {
        Thread thread = virtualThreads.newThread(() -> {
            try {
                runToEnd(work);
            } finally {
                alive.remove(Thread.currentThread());
            }
        });
        return adopt(thread);
    }

    /**
     * Starts a virtual thread that the collector can free while it is parked. The JDK keeps a plain virtual thread
     * reachable until it ends, but one that an executor made only for as long as that executor is.
     */
    public static Thread startCollectable(ThreadFactory factory, Runnable work) {
        var made = new Thread[1];
        var container = Executors.newThreadPerTaskExecutor(task -> made[0] = factory.newThread(task));
        container.execute(work);
        container.shutdown(); // so that the JDK forgets it as soon as the thread ends
        return made[0];
    }

    /** Never returns, even after an interrupt. */
    public static void parkForGood() {
        while (true) {
            LockSupport.park();
            Thread.interrupted();
        }
    }

    /** Stops counting the calling thread as alive. */
    void forgetCurrent() {
        alive.remove(Thread.currentThread());
    }

    /** Returns an unstarted platform thread. It stays known until it is really gone, since thread lists show it. */
    Thread platform(String name, boolean daemon, Runnable work) {
        Thread thread = Thread.ofPlatform()
                .name(prefix + "-" + name)
                .daemon(daemon)
                .inheritInheritableThreadLocals(false)
                .unstarted(() -> runToEnd(work));
        return adopt(thread);
    }

    private void runToEnd(Runnable work) {
        try {
            work.run();
        } finally {
            if (!someoneEnded) {
                someoneEnded = true;
            }
        }
    }

    private Thread adopt(Thread thread) {
        thread.setContextClassLoader(loader);
        alive.add(thread);
        return thread;
    }

    /** Forgets the platform threads that have ended. */
    void prune() {
        alive.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
    }

    /** Waits for all other threads to end, and interrupts those that take over half of the time. */
    void join(long graceNanos) {
        long start = System.nanoTime();
        boolean interrupted = Thread.interrupted();
        for (List<Thread> left = others(); !left.isEmpty() && System.nanoTime() - start < graceNanos; left = others()) {
            for (Thread thread : left) { // one that ends may start another, to complete a future for example
                if (System.nanoTime() - start >= graceNanos) {
                    break;
                }
                try {
                    thread.join(INTERRUPT_EVERY_MILLIS); // with a Duration, it throws for one that is just starting
                    if (thread.isAlive() && System.nanoTime() - start > graceNanos / 2) {
                        others().forEach(Thread::interrupt);
                    }
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** A scan can miss a thread started by one that ends meanwhile, so an empty result is checked again. */
    private List<Thread> others() {
        List<Thread> found;
        do {
            someoneEnded = false;
            found = Stream.concat(alive.stream(), forks.list().stream())
                    .filter(thread -> thread.isAlive() && !thread.equals(Thread.currentThread()))
                    .toList();
        } while (found.isEmpty() && someoneEnded);
        return found;
    }
}
