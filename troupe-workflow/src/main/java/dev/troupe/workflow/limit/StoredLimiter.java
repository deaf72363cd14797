package dev.troupe.workflow.limit;

import static java.util.Objects.requireNonNull;

import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.workflow.Limit;
import dev.troupe.workflow.LimitStatus;
import dev.troupe.workflow.LimitWaiter;
import dev.troupe.workflow.Limiter;
import dev.troupe.workflow.history.Micros;
import dev.troupe.workflow.step.FailoverAsk;
import dev.troupe.workflow.step.Misuse;
import dev.troupe.workflow.step.PermitSource;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The implementation of {@link Limiter}: one node's way to a limit's entity. Any thread may call it. */
final class StoredLimiter implements Limiter, PermitSource {
    private static final Duration FOREVER = Duration.ofNanos(Target.FOREVER);
    private static final long MAX_REPORT_DELAY_NANOS = 100_000_000;

    private static final ScopedValue<List<Holding>> HOLDINGS = ScopedValue.newInstance();

    /** A permit that a call further up this thread's stack holds. */
    private record Holding(DurablePid<LimitMessage> limit, String key) {}

    private final DurableExtension node;
    private final Limit limit;
    private final DurablePid<LimitMessage> entity;
    private final LimitTables tables;
    private final LimitClient client;
    private final long reportDelayNanos;
    private final Map<String, Clock.Alarm> startReports = new ConcurrentHashMap<>();

    StoredLimiter(DurableExtension node, Limit limit, DurablePid<LimitMessage> entity, LimitClient client) {
        this.node = node;
        this.limit = limit;
        this.entity = entity;
        tables = new LimitTables(limit.name(), node.reads());
        this.client = client;
        reportDelayNanos = limit.rate()
                .map(rate -> Math.min(rate.window().toNanos() / 50, MAX_REPORT_DELAY_NANOS))
                .orElse(MAX_REPORT_DELAY_NANOS);
    }

    @Override
    public String name() {
        return limit.name();
    }

    @Override
    public boolean isIn(DurableExtension store) {
        return node.equals(store);
    }

    @Override
    public <R extends @Nullable Object> R call(Callable<R> work) {
        return callWith("", work);
    }

    @Override
    public <R extends @Nullable Object> R call(String key, Callable<R> work) {
        return callWith(Address.check(key, "key"), work);
    }

    private <R extends @Nullable Object> R callWith(String key, Callable<R> work) {
        requireNonNull(work, "The work is null");
        if (ThreadContext.current().outputs() != null) {
            throw Misuse.state("A durable turn or a workflow's method cannot wait for the limit " + Paths.quote(name())
                    + ". Call it in piped work, or use Step.limit.");
        }
        refuseDeadlock(key);
        String ticket = Trace.random(node.mailContext().scheduler().random()).id();
        try {
            var _ = FailoverAsk.<LimitMessage, Boolean>ask(
                    entity,
                    reply -> new LimitMessage.Acquire(ticket, key, node.lease().node(), reply),
                    FOREVER);
            started(ticket);
            return holding(key, work);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new CompletionException(e);
        } finally {
            release(ticket); // also after a wait that was given up, which may be in line or have been granted
        }
    }

    @Override
    public <R extends @Nullable Object> R holding(String key, Callable<R> work) throws Exception {
        List<Holding> held = Stream.concat(HOLDINGS.orElse(List.of()).stream(), Stream.of(new Holding(entity, key)))
                .toList();
        return ScopedValue.where(HOLDINGS, held).call(work::call);
    }

    private void refuseDeadlock(String key) {
        List<String> keys = HOLDINGS.orElse(List.of()).stream()
                .filter(held -> held.limit().equals(entity))
                .map(Holding::key)
                .toList();
        int withKey = key.isEmpty() ? 0 : Collections.frequency(keys, key);
        if (keys.size() >= limit.concurrent().orElse(Integer.MAX_VALUE)
                || withKey >= limit.concurrentPerKey().orElse(Integer.MAX_VALUE)) {
            throw new IllegalStateException("This thread would wait for ever for the limit " + Paths.quote(name())
                    + ", since it holds all the permits that it could get. Do not nest these calls.");
        }
    }

    @Override
    public boolean isBackedUp() {
        return client.isBackedUp();
    }

    @Override
    public void request(Request request, Consumer<Verdict> callback) {
        client.request(request, callback);
    }

    /** The start is reported a little later: by then the work has begun, and short work has reported its end instead. */
    @Override
    public void started(String ticket) {
        if (limit.rate().isPresent()) {
            Clock timeouts = node.mailContext().scheduler().timeouts();
            startReports.put(ticket, timeouts.schedule(reportDelayNanos, () -> client.started(ticket)));
        }
    }

    @Override
    public void release(String ticket) {
        Clock.Alarm startReport = startReports.remove(ticket);
        if (startReport != null) {
            startReport.cancel();
        }
        client.release(ticket);
    }

    @Override
    public void releaseUnused(String ticket) {
        client.releaseUnused(ticket);
    }

    @Override
    public LimitStatus status() {
        return new LimitStatus(limit, tables.countRunning(), tables.countWaiting());
    }

    @Override
    public List<LimitWaiter> line(int max) {
        if (max < 1) {
            throw new IllegalArgumentException("The number of waiters to list must be positive, but got " + max);
        }
        return tables.read(new WaitingLine.Page("", 0, Long.MAX_VALUE, max)).stream()
                .map(waiter -> new LimitWaiter(
                        unlessEmpty(waiter.workflow()),
                        unlessEmpty(waiter.run()),
                        unlessEmpty(waiter.key()),
                        Micros.instant(waiter.since())))
                .toList();
    }

    private static Optional<String> unlessEmpty(String text) {
        return text.isEmpty() ? Optional.empty() : Optional.of(text);
    }

    @Override
    public String toString() {
        return "Limiter[" + limit + "]";
    }
}
