package dev.troupe.core.mail;

import dev.troupe.core.schedule.Clock;
import org.slf4j.Logger;

/** Lets through ten log lines of one kind in ten seconds, and then says how many it left out. */
public final class LogLimit {
    private static final int LINES = 10;
    private static final long PERIOD_NANOS = 10_000_000_000L;

    private final Logger log;
    private final String what;
    private final Clock clock;
    private long count; // in this period; guarded by this

    /** Creates a limit for lines about {@code what}, a plural. */
    public LogLimit(Logger log, String what, Clock clock) {
        this.log = log;
        this.what = what;
        this.clock = clock;
    }

    /** Returns whether one more line may be logged. */
    public synchronized boolean allows() {
        if (clock.isSimulated()) {
            return false;
        } else if (count == 0) {
            clock.schedule(PERIOD_NANOS, this::endPeriod);
        }
        return ++count <= LINES;
    }

    /** Reports the lines left out, and starts afresh. */
    public void endPeriod() {
        long leftOut;
        synchronized (this) {
            leftOut = count - LINES;
            count = 0;
        }
        if (leftOut > 0) {
            log.warn("{} more {} were not logged", leftOut, what);
        }
    }
}
