package dev.troupe.core.schedule;

import dev.troupe.core.spi.thread.Liveness;
import java.util.HashSet;
import java.util.Set;

/**
 * Watches the JDK's threads that wake virtual threads. An {@link OutOfMemoryError} can end one, the JDK never replaces it,
 * and whatever waits for a socket or a lock then waits for good. Only a restart of the process helps (G11). One thread only.
 */
final class JdkThreads {
    static final Set<String> NAMES = Set.of("MasterPoller", "Read-Poller", "Write-Poller", "VirtualThread-unblocker");

    private final Set<String> names;
    private final Set<Thread> seen = new HashSet<>();

    JdkThreads(Set<String> names) {
        this.names = names;
    }

    /** Notes those that have started, and reports those that have ended. */
    void check(Liveness liveness) {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        var all = new Thread[2 * root.activeCount()];
        for (int i = root.enumerate(all) - 1; i >= 0; i--) {
            if (names.contains(all[i].getName())) {
                seen.add(all[i]);
            }
        }
        for (Thread thread : seen) {
            if (!thread.isAlive()) {
                liveness.broken(
                        thread,
                        "the JDK's thread " + thread.getName() + " has died, so virtual threads may never wake");
            }
        }
    }
}
