package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetter;
import dev.troupe.DeadLetters;
import dev.troupe.core.schedule.MemoryReserve;
import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.trace.Trace;
import java.lang.ref.SoftReference;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts, keeps, logs and passes on a system's dead letters (G3). The log shows a message's type, never its contents.
 */
final class DeadLetterOffice implements DeadLetters {
    private static final Logger log = LoggerFactory.getLogger(DeadLetters.class);
    private static final ScopedValue<Boolean> IN_LISTENER = ScopedValue.newInstance();
    private static final int LISTENER_BACKLOG = 100_000;
    private static final int LISTENER_BYTES = 16 << 20;

    static { // for a first letter that comes when the heap is full (G11)
        MemoryReserve.preload(DeadLetter.class, Footprint.class, java.time.Clock.class);
    }

    private final MailContext mailContext;
    private final LogLimit logLimit;

    private final RecentLetters recent = new RecentLetters();
    private final List<Listener> listeners = new CopyOnWriteArrayList<>(); // changed under this

    DeadLetterOffice(MailContext mailContext) {
        this.mailContext = mailContext;
        logLimit = new LogLimit(log, "dead letters", mailContext.scheduler().timeouts());
    }

    void record(Object message, Target<?> target, DeadLetter.Reason reason, Trace trace, @Nullable Throwable cause) {
        String path = target.path();
        Instant at = mailContext.scheduler().clock().now();
        var entry = new RecentLetters.Entry(message, path, reason, trace, cause, at);
        Observer observer = mailContext.observer();
        // A listener that forwards letters to a stopped actor would otherwise feed itself for ever.
        boolean forListeners = !listeners.isEmpty() && !(message instanceof DeadLetter) && !IN_LISTENER.isBound();
        if (observer == null && !forListeners) {
            recent.add(entry);
        } else {
            var letter = new DeadLetter(message, path, reason, trace.id(), cause, at);
            if (observer != null) {
                Measurements measurements = mailContext.measurements();
                if (measurements != null) {
                    measurements.undelivered(target, letter);
                }
                observer.deadLetter(letter);
            }
            if (forListeners) {
                synchronized (this) { // so that listeners get the letters in the order of recent()
                    recent.add(entry);
                    listeners.forEach(listener -> listener.add(letter, entry.bytes));
                }
            } else {
                recent.add(entry);
            }
        }
        logLimit.warn(() -> "Dead letter (" + reason + "): "
                + message.getClass().getName() + " to " + path + ", trace " + trace.id());
    }

    /** Logs how many letters went unlogged. */
    void flushLog() {
        logLimit.endPeriod();
    }

    @Override
    public long count() {
        return recent.count();
    }

    @Override
    public List<DeadLetter> recent() {
        return recent.letters();
    }

    @Override
    public synchronized Subscription subscribe(Consumer<? super DeadLetter> listener) {
        var subscription = new Listener(Objects.requireNonNull(listener, "The listener is null"));
        listeners.add(subscription);
        return subscription;
    }

    /**
     * A letter that waits for a listener. Beyond the listener's bytes, the collector takes it when memory runs short.
     */
    private record Pending(Supplier<@Nullable DeadLetter> letter, long keptBytes) {}

    /** A subscription. It has a thread exactly while {@code draining}. Its fields are guarded by the office. */
    private final class Listener implements Subscription {
        private final Consumer<? super DeadLetter> consumer;
        private final Deque<Pending> backlog = new ArrayDeque<>();
        private boolean draining;
        private long keptBytes;
        private long missed;

        Listener(Consumer<? super DeadLetter> consumer) {
            this.consumer = consumer;
        }

        void add(DeadLetter letter, long bytes) {
            if (backlog.size() == LISTENER_BACKLOG) {
                missed++;
                return;
            }
            boolean fits = keptBytes + bytes <= LISTENER_BYTES;
            backlog.addLast(fits ? new Pending(() -> letter, bytes) : new Pending(new SoftReference<>(letter)::get, 0));
            keptBytes += fits ? bytes : 0;
            if (!draining) {
                mailContext.fork(() -> ScopedValue.where(IN_LISTENER, true).run(this::drain));
                draining = true;
            }
        }

        private void drain() {
            for (DeadLetter letter = next(); letter != null; letter = next()) {
                try (var _ = mailContext.watch(() -> "A dead letter listener")) {
                    consumer.accept(letter);
                } catch (Throwable e) {
                    logLimit.error(() -> "A dead letter listener failed", e);
                }
            }
        }

        private @Nullable DeadLetter next() {
            synchronized (DeadLetterOffice.this) {
                for (Pending next = backlog.pollFirst(); next != null; next = backlog.pollFirst()) {
                    keptBytes -= next.keptBytes();
                    DeadLetter letter = next.letter().get();
                    if (letter != null) {
                        return letter;
                    }
                    missed++;
                }
                draining = false;
                return null;
            }
        }

        @Override
        public long missed() {
            synchronized (DeadLetterOffice.this) {
                return missed;
            }
        }

        @Override
        public void close() {
            synchronized (DeadLetterOffice.this) {
                listeners.remove(this);
            }
        }
    }
}
