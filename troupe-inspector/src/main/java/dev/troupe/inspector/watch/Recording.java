package dev.troupe.inspector.watch;

import dev.troupe.core.spi.Census;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.metrics.ActorType;
import dev.troupe.core.spi.metrics.Meter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is gathered while a page is open. One thread ticks, and replaces what the others read. */
public final class Recording implements Meter.Listener, AutoCloseable {
    private static final int SECONDS_KEPT = 180;
    private static final long ACTIVITY_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long PRINTING_NANOS = TimeUnit.MILLISECONDS.toNanos(50); // in each tick

    /** One second: messages and dead letters per second, and percentiles in nanoseconds if anything was sampled. */
    public record Second(
            long at,
            double handled,
            double deadLetters,
            @Nullable Long mailboxP50,
            @Nullable Long mailboxP99,
            @Nullable Long turnP50,
            @Nullable Long turnP99) {}

    /** A turn in progress. Its time counts from the tick that first saw it. */
    public record Running(Sample turn, Thread thread) {}

    private record Counts(long nanos, long handled, long deadLetters, Map<ActorType, Long> handledByType) {}

    private final SystemRuntime systemRuntime;
    private final MailContext mailContext;
    private final boolean contents;
    private final long startNanos = System.nanoTime();
    private final SampleBuffer waits = new SampleBuffer();
    private final SampleBuffer turns = new SampleBuffer();
    private final Queue<MessageText> unprinted = new ConcurrentLinkedQueue<>();

    private volatile Census census;
    private volatile long censusNanos = startNanos;
    private volatile List<Second> seconds = List.of();
    private volatile Map<ActorType, Double> rates = Map.of();
    private volatile Map<Envelope, Long> runningSince = Map.of();

    // The ticking thread only.
    private Counts last;
    private long nextCensusNanos = startNanos;

    Recording(SystemRuntime systemRuntime, boolean contents) {
        this.systemRuntime = systemRuntime;
        this.mailContext = systemRuntime.mailContext();
        this.contents = contents;
        census = Census.take(systemRuntime);
        last = count();
        noteRunningTurns();
        Meter.of(mailContext).add(this);
    }

    @Override
    public void waited(ActorType type, Envelope envelope, long nanos, int weight) {
        waits.add(Sample.of(envelope, envelope.trace(mailContext), nanos, weight, false));
    }

    @Override
    public void ran(ActorType type, Envelope envelope, long nanos, int weight) {
        Sample turn = Sample.of(envelope, envelope.trace(mailContext), nanos, weight, contents);
        turns.add(turn);
        if (turn.message() != null) {
            unprinted.add(turn.message());
        }
    }

    void tick() {
        Counts before = last;
        Counts now = count();
        last = now;
        double elapsed = (now.nanos() - before.nanos()) / 1e9;
        var inMailbox = waits.percentilesSince(before.nanos());
        var inTurn = turns.percentilesSince(before.nanos());
        var second = new Second(
                mailContext.scheduler().clock().now().toEpochMilli(),
                (now.handled() - before.handled()) / elapsed,
                (now.deadLetters() - before.deadLetters()) / elapsed,
                inMailbox.median(),
                inMailbox.p99(),
                inTurn.median(),
                inTurn.p99());
        seconds = Stream.concat(seconds.stream().skip(seconds.size() / SECONDS_KEPT), Stream.of(second))
                .toList();
        var perType = new HashMap<ActorType, Double>();
        now.handledByType()
                .forEach((type, handled) ->
                        perType.put(type, (handled - before.handledByType().getOrDefault(type, 0L)) / elapsed));
        rates = perType;
        noteRunningTurns();
        printMessages();
        long start = System.nanoTime();
        if (start - nextCensusNanos >= 0) {
            census = Census.take(systemRuntime);
            censusNanos = start;
            nextCensusNanos = start + Pacing.restAfter(System.nanoTime() - start);
        }
    }

    /** Lets go of the messages that were sampled since the last tick, and keeps the text of as many as there is time for. */
    private void printMessages() {
        long start = System.nanoTime();
        for (MessageText message; (message = unprinted.poll()) != null; ) {
            if (System.nanoTime() - start < PRINTING_NANOS) {
                var _ = message.get();
            } else {
                message.drop();
            }
        }
    }

    private Counts count() {
        var byType = new HashMap<ActorType, Long>();
        Meter.of(mailContext).types().forEach(type -> byType.put(type, type.handled()));
        return new Counts(
                System.nanoTime(),
                mailContext.handled(),
                mailContext.deadLetters().count(),
                byType);
    }

    private void noteRunningTurns() {
        long now = System.nanoTime();
        var since = new HashMap<Envelope, Long>();
        for (ThreadContext turn : mailContext.turns()) {
            Envelope envelope = turn.envelope();
            if (envelope != null) {
                since.put(envelope, runningSince.getOrDefault(envelope, now));
            }
        }
        runningSince = since;
    }

    /** Returns the turns that are in progress now. */
    public List<Running> running() {
        long now = System.nanoTime();
        var running = new ArrayList<Running>();
        for (ThreadContext turn : mailContext.turns()) {
            Envelope envelope = turn.envelope();
            if (envelope != null) {
                long nanos = Math.max(0, now - runningSince.getOrDefault(envelope, now));
                running.add(new Running(Sample.of(envelope, envelope.traceIfAny(), nanos, 1, contents), turn.thread()));
            }
        }
        return running;
    }

    /** Returns how busy actors have been in the last seconds. */
    public List<Activity> activity() {
        long now = System.nanoTime();
        long from = turns.completeSince(now - Math.min(ACTIVITY_NANOS, now - startNanos));
        return Activity.of(
                turns.since(from), running().stream().map(Running::turn).toList(), from, now);
    }

    /** Returns the sampled turns that have ended. */
    public Stream<Sample> turns() {
        return turns.since(startNanos).stream();
    }

    /** Returns the sampled times in a mailbox. */
    public Stream<Sample> waits() {
        return waits.since(startNanos).stream();
    }

    /** Returns the latest census. */
    public Census census() {
        return census;
    }

    /** Returns how long ago the latest census began. */
    public long censusAgeNanos() {
        return System.nanoTime() - censusNanos;
    }

    /** Returns the last minutes, oldest first. */
    public List<Second> seconds() {
        return seconds;
    }

    /** Returns how many messages a second a type handled in the last second. */
    public double rate(ActorType type) {
        return rates.getOrDefault(type, 0.0);
    }

    @Override
    public void close() {
        Meter.of(mailContext).remove(this);
    }
}
