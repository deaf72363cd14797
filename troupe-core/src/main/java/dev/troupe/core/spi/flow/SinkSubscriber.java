package dev.troupe.core.spi.flow;

import dev.troupe.Feed;
import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.thread.RuntimeLoop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes a stream to a sink that may block. The sink runs on a virtual thread, which exists only while items wait.
 *
 * @param <T> the items
 */
public final class SinkSubscriber<T> implements Feed<T> {
    // I1: at most one thread drains, and only it calls the sink and the subscription, so those calls are serial.
    //     The one exception is a cancel while that thread is in the sink, after which it makes no call to the
    //     subscription.
    private static final Logger log = LoggerFactory.getLogger(Feed.class);
    private static final int PREFETCH = 256;
    private static final int REQUEST_BATCH = PREFETCH / 2;

    /**
     * Where the items go. Its methods run one at a time.
     *
     * @param <T> the items
     */
    public interface Sink<T> {
        /**
         * Takes an item, blocking while there is no room. What it throws cancels the stream and fails {@link #done}.
         */
        void accept(T item) throws Exception;

        /**
         * Blocks until all items so far have been passed on. It runs once, when the stream has ended in any other way.
         */
        default void flush() throws Exception {}

        /** Reports an item that had arrived behind the one that failed. */
        default void discard(T item, Throwable cause) {}
    }

    private final MailContext mailContext;
    private final SystemRuntime systemRuntime;
    private final SystemExtension closer = new SystemExtension() {
        @Override
        public void beforeActorsStop() {
            systemClosed();
        }
    };
    private final Sink<T> sink;
    private final CompletableFuture<Void> done = new CompletableFuture<>();

    // Guarded by this.
    private final Deque<T> items = new ArrayDeque<>();
    private Flow.@Nullable Subscription subscription;
    private boolean draining;
    private boolean terminated; // by the publisher
    private @Nullable Throwable streamError;
    private boolean stopped; // by the user, or because the system closes
    private boolean cancelled;
    private boolean inSink;

    // The draining thread only.
    private int owed = PREFETCH; // demand that has yet to be signalled
    private boolean finished;
    private @Nullable Throwable sinkError;

    /** Creates a subscriber for one stream. */
    @SuppressWarnings("FutureReturnValueIgnored") // the callback does not block
    public SinkSubscriber(MailContext mailContext, Sink<T> sink) {
        this.mailContext = mailContext;
        this.sink = sink;
        systemRuntime = mailContext.service(SystemRuntime.class, _ -> {
            throw new IllegalArgumentException("The mail context belongs to no system");
        });
        done.whenComplete((_, _) -> {
            if (done.isCancelled()) {
                stop();
            }
        });
    }

    @Override
    public CompletableFuture<Void> done() {
        return done;
    }

    @Override
    public void onSubscribe(Flow.Subscription offered) {
        Objects.requireNonNull(offered, "The subscription is null");
        boolean first;
        synchronized (this) {
            first = subscription == null;
            subscription = first ? offered : subscription;
        }
        if (first) {
            try {
                systemRuntime.attach(closer);
            } catch (IllegalStateException _) {
                systemClosed();
            }
            wake();
        } else {
            offered.cancel();
        }
    }

    @Override
    public synchronized void onNext(T item) {
        items.addLast(Objects.requireNonNull(item, "The item is null"));
        wake();
    }

    @Override
    public synchronized void onError(Throwable error) {
        streamError = Objects.requireNonNull(error, "The error is null");
        onComplete();
    }

    @Override
    public synchronized void onComplete() {
        terminated = true;
        wake();
    }

    private synchronized void systemClosed() {
        if (!terminated && !stopped) {
            streamError = new IllegalStateException("The system has closed before the end of the stream");
            stop();
        }
    }

    /** Cancels the stream, even while the sink blocks. */
    private synchronized void stop() {
        stopped = true;
        Flow.Subscription upstream = upstream();
        if (inSink && upstream != null) {
            cancelled = true;
            mailContext.fork(() -> RuntimeLoop.runOnce("cancelling a feed's source", upstream::cancel));
        }
        wake();
    }

    /** Returns the subscription while it may be called. The caller holds the lock. */
    private Flow.@Nullable Subscription upstream() {
        return terminated || cancelled ? null : subscription;
    }

    private synchronized void wake() {
        if (!draining) {
            mailContext.fork(this::drain);
            draining = true;
        }
    }

    private void drain() {
        for (Runnable step = nextStep(); step != null; step = nextStep()) {
            try {
                step.run();
            } catch (Throwable e) {
                fail(e);
            }
        }
    }

    /** Returns what to do next, outside the lock, or null if this thread is to end. */
    private synchronized @Nullable Runnable nextStep() {
        Flow.Subscription upstream = upstream();
        inSink = false;
        if (upstream != null && (sinkError != null || stopped)) {
            cancelled = true;
            return upstream::cancel;
        } else if (upstream != null && owed >= REQUEST_BATCH) {
            int count = owed;
            owed = 0;
            return () -> upstream.request(count);
        } else if (!items.isEmpty()) {
            T item = items.removeFirst();
            owed++;
            inSink = true;
            return () -> pass(item);
        } else if (!finished && (terminated || cancelled)) {
            finished = true;
            Throwable error = streamError;
            return () -> finish(error);
        }
        draining = false;
        return null;
    }

    private void pass(T item) {
        if (sinkError != null) {
            sink.discard(item, sinkError);
            return;
        }
        try {
            sink.accept(item);
        } catch (Exception e) {
            fail(e);
        }
    }

    private void fail(Throwable cause) {
        if (sinkError == null) {
            sinkError = cause;
        }
    }

    private void finish(@Nullable Throwable error) {
        try {
            if (sinkError == null) {
                sink.flush();
            }
        } catch (Throwable e) {
            fail(e);
        }
        systemRuntime.detach(closer);
        Throwable failure = sinkError != null ? sinkError : error;
        if (failure != null) { // nobody has to look at the future
            RuntimeLoop.runOnce("logging", () -> log.warn("The feed to {} has failed", sink, failure));
        }
        mailContext.callBack(() -> {
            if (failure == null) {
                done.complete(null);
            } else {
                done.completeExceptionally(failure);
            }
        });
    }
}
