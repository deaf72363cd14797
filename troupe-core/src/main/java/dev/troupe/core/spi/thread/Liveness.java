package dev.troupe.core.spi.thread;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Knows whether a system can go on, or needs its process restarted (G11). Thread-safe. */
public final class Liveness {
    /** Longer than a garbage collection or a burst that fills the heap, which a restart would only make worse. */
    private static final long HOPELESS_AFTER_NANOS = 60_000_000_000L;

    private final Map<Object, String> problems = new ConcurrentHashMap<>();

    /** Starts with no problem. */
    public Liveness() {}

    /**
     * Notes that a part of the runtime has done nothing but fail for this long. It counts as a problem after a minute.
     *
     * @param part identifies it to {@link #recovered}
     */
    public void failing(Object part, String name, long nanos, Throwable latest) {
        if (nanos >= HOPELESS_AFTER_NANOS) {
            broken(
                    part,
                    name + " has failed for " + nanos / 1_000_000_000 + " s, most recently with "
                            + latest.getClass().getName());
        }
    }

    /**
     * Notes that a part of the runtime cannot go on. The text appears in health endpoints, so it holds no user data.
     */
    public void broken(Object part, String problem) {
        problems.put(part, problem);
    }

    /** Notes that a part works again, or is no longer needed. */
    public void recovered(Object part) {
        problems.remove(part);
    }

    /** Returns what keeps the system from going on. It is empty while the system is live. */
    public List<String> problems() {
        return problems.values().stream().sorted().toList();
    }
}
