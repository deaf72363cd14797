package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetter;
import dev.troupe.DeadLetters;
import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.trace.Trace;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts, keeps, logs and passes on a system's dead letters (G3). The log shows a message's type, never its contents. */
final class DeadLetterOffice implements DeadLetters {
    private static final Logger log = LoggerFactory.getLogger(DeadLetters.class);
    private static final ScopedValue<Boolean> IN_LISTENER = ScopedValue.newInstance();
    private static final int LISTENER_BACKLOG = 100_000;

    private final MailContext mailContext;
    private final LogLimit logLimit;

    private final RecentLetters recent = new RecentLetters();
    private final List<Listener> listeners = new CopyOnWriteArrayList<>(); // changed under this

    DeadLetterOffice(MailContext mailContext) {
        this.mailContext = mailContext;
        logLimit = new LogLimit(log, "dead letters", mailContext.scheduler().timeouts());
    }

    void record(Object message, Target<?> target, DeadLetter.Reason reason, Trace trace, @Nullable Throwable cause) {
        var entry = new RecentLetters.Entry(
                message,
                target.path(),
                reason,
                trace,
                cause,
                mailContext.scheduler().clock().now());
        Observer observer = mailContext.observer();
        if (observer != null) {
            DeadLetter letter = entry.letter();
            Measurements measurements = mailContext.measurements();
            if (measurements != null) {
                measurements.undelivered(target, letter);
            }
            observer.deadLetter(letter);
        }
        // A listener that forwards letters to a stopped actor would otherwise feed itself for ever.
        if (listeners.isEmpty() || message instanceof DeadLetter || IN_LISTENER.isBound()) {
            recent.add(entry);
        } else {
            DeadLetter letter = entry.letter();
            synchronized (this) {
                recent.add(entry);
                listeners.forEach(listener -> listener.add(letter));
            }
        }
        if (logLimit.allows()) {
            log.warn(
                    "Dead letter ({}): {} to {}, trace {}",
                    reason,
                    message.getClass().getName(),
                    entry.target,
                    trace.id());
        }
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

    /** It has a thread exactly while {@code draining}. Its fields are guarded by the office. */
    private final class Listener implements Subscription {
        private final Consumer<? super DeadLetter> consumer;
        private final Deque<DeadLetter> backlog = new ArrayDeque<>();
        private boolean draining;
        private long missed;

        Listener(Consumer<? super DeadLetter> consumer) {
            this.consumer = consumer;
        }

        void add(DeadLetter letter) {
            if (backlog.size() == LISTENER_BACKLOG) {
                missed++;
                return;
            }
            backlog.addLast(letter);
            if (!draining) {
                draining = true;
                mailContext.fork(() -> ScopedValue.where(IN_LISTENER, true).run(this::drain));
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
                draining = !backlog.isEmpty();
                return backlog.pollFirst();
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
