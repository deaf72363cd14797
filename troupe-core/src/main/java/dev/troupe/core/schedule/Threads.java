package dev.troupe.core.schedule;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;

/** Makes a system's threads and knows which are alive, so that none outlives it unnoticed (G10). */
final class Threads {
    private static final Duration INTERRUPT_EVERY = Duration.ofMillis(50);

    private final String prefix;
    private final ThreadFactory virtualThreads;
    private final Set<Thread> alive = ConcurrentHashMap.newKeySet();

    /** A thread that inherits no thread-locals gets the system's loader, which cannot see into a packed application. */
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();

    Threads(String system) {
        prefix = "troupe-" + system;
        virtualThreads = Thread.ofVirtual()
                .name(prefix)
                .inheritInheritableThreadLocals(false)
                .factory();
    }

    /** Returns an unstarted virtual thread. */
    Thread virtual(Runnable work) {
        Thread thread = virtualThreads.newThread(() -> {
            try {
                work.run();
            } finally {
                alive.remove(Thread.currentThread());
            }
        });
        return adopt(thread);
    }

    /** Returns an unstarted platform thread. It stays known until it is really gone, since thread lists show it. */
    Thread platform(String name, boolean daemon, Runnable work) {
        Thread thread = Thread.ofPlatform()
                .name(prefix + "-" + name)
                .daemon(daemon)
                .inheritInheritableThreadLocals(false)
                .unstarted(work);
        return adopt(thread);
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
                    if (!thread.join(INTERRUPT_EVERY) && System.nanoTime() - start > graceNanos / 2) {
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

    private List<Thread> others() {
        return alive.stream()
                .filter(thread -> thread.isAlive() && !thread.equals(Thread.currentThread()))
                .toList();
    }
}
