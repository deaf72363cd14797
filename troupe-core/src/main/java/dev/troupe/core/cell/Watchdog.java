package dev.troupe.core.cell;

import dev.troupe.ActorSystem;
import dev.troupe.core.schedule.MemoryReserve;
import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.WatchedCall;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns once of each turn or {@link WatchedCall} that lasts too long, with its stack and what it waits for. */
final class Watchdog implements Runnable {
    private static final Logger log = LoggerFactory.getLogger(ActorSystem.class);
    private static final long LONGEST_PERIOD_NANOS = 2_000_000_000;
    private static final long SHORTEST_PERIOD_NANOS = 1_000_000;

    private record Observation(long sinceNanos, boolean warned) {}

    private final MailContext mailContext;
    private final Clock clock;
    private final LogLimit logLimit;
    private final long limitNanos;
    private Map<Envelope, Observation> running = Map.of(); // the clock's thread only

    Watchdog(MailContext mailContext) {
        this.mailContext = mailContext;
        clock = mailContext.scheduler().timeouts();
        logLimit = new LogLimit(log, "stuck actors", clock);
        limitNanos = Target.nanos(mailContext.limits().stuck(), "limit");
    }

    void start() {
        clock.remind(Math.clamp(limitNanos / 4, SHORTEST_PERIOD_NANOS, LONGEST_PERIOD_NANOS), this);
    }

    @Override
    public void run() {
        RuntimeLoop.runOnce("the watchdog", this::look);
        start();
    }

    private void look() {
        MemoryReserve.restore();
        mailContext.startPendingActivations();
        long now = clock.nanoTime();
        var seen = new HashMap<Envelope, Observation>();
        for (ThreadContext context : mailContext.turns()) {
            Envelope envelope = context.envelope();
            LocalActor<?> actor = context.actor();
            if (envelope != null && actor != null) {
                Observation observation = running.getOrDefault(envelope, new Observation(now, false));
                boolean overdue = now - observation.sinceNanos() >= limitNanos;
                if (overdue && !observation.warned() && logLimit.allows()) {
                    warn(actor, context.thread(), now - observation.sinceNanos());
                }
                seen.put(envelope, new Observation(observation.sinceNanos(), overdue));
            }
        }
        running = seen;
        for (WatchedCall call : mailContext.watchedCalls()) {
            if (call.becameStuck(now, limitNanos) && logLimit.allows()) {
                log.warn(
                        "{} is stuck: it has been in one call for {} ms",
                        call,
                        call.stuckFor().orElse(Duration.ZERO).toMillis(),
                        stackOf(call.thread()));
            }
        }
    }

    private static void warn(LocalActor<?> actor, Thread thread, long nanos) {
        Wait wait = actor.waitingOn();
        log.warn(
                "{} is stuck: it has been in one turn for {} ms{}",
                actor.path(),
                nanos / 1_000_000,
                wait == null ? "" : ", and waits for " + wait.describe(),
                stackOf(thread));
    }

    private static Throwable stackOf(Thread thread) {
        var where = new Throwable("where it is now");
        where.setStackTrace(thread.getStackTrace());
        return where;
    }
}
