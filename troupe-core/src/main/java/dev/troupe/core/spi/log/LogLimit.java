package dev.troupe.core.spi.log;

import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.RuntimeLoop;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.slf4j.Logger;

/** Lets through ten log lines of one kind in ten seconds, and then says how many it left out. */
public final class LogLimit {
    private static final int LINES = 10;
    private static final long PERIOD_NANOS = 10_000_000_000L;

    private final Logger log;
    private final String what;
    private final Clock clock;
    private final AtomicInteger asked = new AtomicInteger(); // in this period; it stops growing at the limit
    private final LongAdder leftOut = new LongAdder();

    /** Creates a limit for lines about {@code what}, a plural. */
    public LogLimit(Logger log, String what, Clock clock) {
        this.log = log;
        this.what = what;
        this.clock = clock;
    }

    /** Returns whether one more line may be logged. */
    public boolean allows() {
        int line = asked.get() < LINES ? asked.getAndIncrement() : LINES;
        if (line == 0 && !clock.remind(PERIOD_NANOS, this::endPeriod)) {
            asked.set(0); // nobody reads this clock's reports
            return false;
        } else if (line >= LINES) {
            leftOut.increment();
        }
        return line < LINES;
    }

    /** Logs a failure, if the limit allows. It never throws, even if the logger or the exception's methods do. */
    public void error(Supplier<String> what, Throwable cause) {
        try {
            if (allows()) {
                print(what.get(), cause);
            }
        } catch (Throwable _) {
            // The logger itself fails, or the heap is full. The caller's work must go on (G11).
        }
    }

    private void print(String what, Throwable cause) {
        try {
            log.error("{}", what, cause);
        } catch (Throwable unprintable) {
            log.error(
                    "{}, with a {} that cannot be printed",
                    what,
                    cause.getClass().getName());
        }
    }

    /** Logs a warning, if the limit allows. It never throws. */
    public void warn(Supplier<String> text) {
        try {
            if (allows()) {
                log.warn("{}", text.get());
            }
        } catch (Throwable _) {
            // As in error().
        }
    }

    /** Reports the lines left out, and starts afresh. */
    public void endPeriod() {
        asked.set(0);
        long count = leftOut.sumThenReset();
        if (count > 0) {
            RuntimeLoop.runOnce("logging", () -> log.warn("{} more {} were not logged", count, what));
        }
    }
}
