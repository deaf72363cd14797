package dev.troupe.core.cell;

import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.BackgroundWork;
import dev.troupe.core.spi.mail.DeferredEnvelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.trace.Trace;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One instance's timers and piped work, by key. Turn owner only. An outcome is checked against its key when it arrives,
 * in the actor's turn, so nothing that was cancelled can slip through a race.
 */
final class TimersAndPipes<T> {
    private final Cell<T> cell;
    private final MailContext mailContext;
    private final Clock clock;
    private final Map<String, Job> jobs = new LinkedHashMap<>();
    private @Nullable Target<T> self; // like `mailContext`, kept here to leave the cell's cache line to its senders

    private interface Job {
        void cancel();
    }

    TimersAndPipes(Cell<T> cell) {
        this.cell = cell;
        mailContext = cell.mailContext();
        clock = mailContext.scheduler().clock();
    }

    void after(String key, long delayNanos, T message, Trace trace) {
        end(jobs.put(key, new Timer(key, message, trace, 0, 0).set(delayNanos)));
    }

    void every(String key, long periodNanos, T message) {
        end(jobs.put(key, new Timer(key, message, null, periodNanos, clock.nanoTime()).set(periodNanos)));
    }

    <R extends @Nullable Object> void pipe(
            String key, Callable<R> work, BiFunction<@Nullable R, @Nullable Throwable, T> toMessage, Trace trace) {
        var pipe = new Pipe<R>(key, toMessage, trace);
        cancel(key);
        pipe.thread = mailContext.fork(() -> pipe.run(work, trace));
        jobs.put(key, pipe); // last, since a pipe that could not start would never give up its key
    }

    void cancel(String key) {
        end(jobs.remove(key));
    }

    private static void end(@Nullable Job job) {
        if (job != null) {
            job.cancel();
        }
    }

    void cancelAll() {
        jobs.values().forEach(Job::cancel);
        jobs.clear();
    }

    private Target<T> self() {
        if (self == null) {
            self = cell.self();
        }
        return self;
    }

    boolean isEmpty() {
        return jobs.isEmpty();
    }

    /** One firing. A periodic timer schedules the next when this one arrives, so ticks cannot pile up. */
    private final class Timer extends DeferredEnvelope implements Job, Runnable {
        private final String key;
        private final T message;
        private final long periodNanos; // 0 for a one-shot timer
        private final long originNanos; // ticks are whole periods from here
        private Clock.@Nullable Alarm alarm;

        Timer(String key, T message, @Nullable Trace trace, long periodNanos, long originNanos) {
            super(trace);
            this.key = key;
            this.message = message;
            this.periodNanos = periodNanos;
            this.originNanos = originNanos;
        }

        Timer set(long delayNanos) {
            alarm = clock.schedule(delayNanos, this);
            return this;
        }

        @Override
        public void run() {
            if (!mailContext.isClosing()) {
                deliverTo(cell);
            }
        }

        @Override
        protected @Nullable Object arrive() {
            if (!jobs.remove(key, this)) {
                return null;
            }
            if (periodNanos > 0) {
                long delay = periodNanos - (clock.nanoTime() - originNanos) % periodNanos;
                jobs.put(key, new Timer(key, message, null, periodNanos, originNanos).set(delay));
            }
            return message;
        }

        @Override
        public void cancel() {
            Objects.requireNonNull(alarm).cancel();
        }
    }

    private final class Pipe<R extends @Nullable Object> extends DeferredEnvelope implements Job, BackgroundWork {
        private final String key;
        private final BiFunction<@Nullable R, @Nullable Throwable, T> toMessage;
        private final Target<T> owner = self();
        private @Nullable Thread thread;
        private boolean cancelled;

        // Written by the pipe's thread, and published by the mailbox.
        private @Nullable R result;
        private @Nullable Throwable error;

        Pipe(String key, BiFunction<@Nullable R, @Nullable Throwable, T> toMessage, Trace trace) {
            super(trace);
            this.key = key;
            this.toMessage = toMessage;
        }

        void run(Callable<R> work, Trace trace) {
            try (var _ = mailContext.watch(() -> "The pipe " + Paths.quote(key) + " of " + owner.path())) {
                ThreadContext.current().runBackgroundWork(this, trace);
                result = work.call();
            } catch (Throwable e) {
                error = e;
            }
            deliverTo(cell);
        }

        @Override
        protected @Nullable Object arrive() {
            return jobs.remove(key, this)
                    ? Objects.requireNonNull(toMessage.apply(result, error), "A pipe's function returned null")
                    : null;
        }

        @Override
        public void cancel() {
            cancelled = true;
            mailContext.scheduler().interrupt(Objects.requireNonNull(thread));
        }

        @Override
        public Target<?> owner() {
            return owner;
        }

        @Override
        public boolean isCancelled() {
            return cancelled;
        }
    }
}
