package dev.troupe.testkit.check;

import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Something that a test waits for. It is looked at after each {@link MailContext#unpark}, and now and then without one.
 *
 * @param mailContext the system whose scheduler does the waiting
 * @param holds whether the wait is over
 */
public record Condition(MailContext mailContext, BooleanSupplier holds) {
    /** Returns whether it came to hold in time. An interrupt fails the test. */
    public boolean await(Duration within) {
        long start = mailContext.scheduler().timeouts().nanoTime();
        return switch (ThreadContext.current()
                .await(mailContext, new Pending(holds), start, Target.nanos(within, "time to wait"))) {
            case OVER -> true;
            case TIMEOUT -> false;
            case INTERRUPTED -> throw new AssertionError("The test was interrupted while it waited");
        };
    }

    /** Other actors look at a wait too, when they search for a deadlock. Only its own thread may test the condition. */
    private static final class Pending implements Wait {
        private final Thread owner = Thread.currentThread();
        private final BooleanSupplier holds;

        Pending(BooleanSupplier holds) {
            this.holds = holds;
        }

        @Override
        public boolean getAsBoolean() {
            return owner.equals(Thread.currentThread()) && holds.getAsBoolean();
        }

        @Override
        public String describe() {
            return "something that the test expects";
        }
    }
}
