package dev.troupe.workflow.limit;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.BackgroundWork;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.workflow.limit.LimitMessage.Exchange;
import dev.troupe.workflow.limit.LimitMessage.Verdicts;
import dev.troupe.workflow.step.FailoverAsk;
import dev.troupe.workflow.step.PermitSource.Request;
import dev.troupe.workflow.step.PermitSource.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends one node's requests, starts and releases to a limit's entity, in batches. All that gathers during one {@link Exchange}
 * goes into the next, so a release and the grant that it makes room for share a commit. Any thread may call it, and it never
 * blocks.
 */
final class LimitClient implements BackgroundWork {
    // I1: at most one exchange is in flight, so the entity hears of everything in order.
    // I2: nothing leaves the lists until an exchange that carried it has been answered, or this node closes.
    private static final int MAX_BATCH = 1000; // the longest requests then fit a message between nodes
    private static final Duration FOREVER = Duration.ofNanos(Target.FOREVER);
    private static final long POLL_NANOS = 5_000_000;
    private static final long RETRY_NANOS = 1_000_000_000;

    private record Pending(Request request, Consumer<Verdict> callback) {}

    private final DurableExtension node;
    private final DurablePid<LimitMessage> entity;

    // Guarded by this.
    private final Map<String, Pending> pending = new LinkedHashMap<>();
    private final Map<String, Request> unsent = new LinkedHashMap<>(); // of those that are pending
    private final List<String> started = new ArrayList<>();
    private final List<String> released = new ArrayList<>();
    private final List<String> unused = new ArrayList<>();
    private long token = Requests.NO_TOKEN;
    private boolean sending;

    private boolean backedUp;
    private boolean closed;
    private Clock.@Nullable Alarm next;

    LimitClient(DurableExtension node, DurablePid<LimitMessage> entity) {
        this.node = node;
        this.entity = entity;
    }

    /** As the limit's own work, exchanges go on while a closing system refuses mail from outside. */
    @Override
    public Target<?> owner() {
        return Target.of(entity);
    }

    @Override
    public synchronized boolean isCancelled() {
        return closed;
    }

    /** Begins no more exchanges. The permits that are left end with this node. */
    synchronized void close() {
        closed = true;
    }

    synchronized boolean isSending() {
        return sending;
    }

    synchronized boolean isBackedUp() {
        return backedUp && pending.isEmpty();
    }

    void request(Request request, Consumer<Verdict> callback) {
        add(() -> {
            pending.put(request.ticket(), new Pending(request, callback));
            unsent.put(request.ticket(), request);
        });
    }

    void started(String ticket) {
        add(() -> started.add(ticket));
    }

    void release(String ticket) {
        add(() -> released.add(ticket));
    }

    void releaseUnused(String ticket) {
        add(() -> unused.add(ticket));
    }

    private void add(Runnable underLock) {
        synchronized (this) {
            underLock.run();
            if (sending) {
                return;
            }
            sending = true;
        }
        try {
            node.mailContext().fork(this::send);
        } catch (RuntimeException | Error e) { // the caller may be the store's writer
            sendLater(RETRY_NANOS);
        }
    }

    private void send() {
        long pauseNanos = RETRY_NANOS;
        try {
            ThreadContext.current()
                    .runBackgroundWork(
                            this, Trace.random(node.mailContext().scheduler().random()));
            while (!isCancelled() && exchange()) {}
            pauseNanos = POLL_NANOS;
        } catch (AskException _) {
            if (node.isClosing()) {
                close();
            }
        } finally {
            if (isCancelled()) {
                giveUp();
            }
            sendLater(pauseNanos);
        }
    }

    /** Returns whether there is more to send at once. */
    private boolean exchange() {
        List<Request> requests;
        List<String> starts;
        List<String> releases;
        List<String> returns;
        long lastToken;
        synchronized (this) {
            requests = unsent.values().stream().limit(MAX_BATCH).toList();
            starts = front(started);
            releases = front(released);
            returns = front(unused);
            lastToken = token;
        }
        Verdicts verdicts = FailoverAsk.<LimitMessage, Verdicts>ask(
                entity,
                reply -> new Exchange(
                        node.lease().node(), lastToken, starts, releases, returns, requests, node.isClosing(), reply),
                FOREVER);
        synchronized (this) {
            started.subList(0, starts.size()).clear();
            released.subList(0, releases.size()).clear();
            unused.subList(0, returns.size()).clear();
            if (verdicts.repeat()) {
                unsent.clear();
                pending.forEach((ticket, open) -> unsent.put(ticket, open.request()));
            }
            requests.forEach(request -> unsent.remove(request.ticket()));
            token = verdicts.token();
            backedUp = verdicts.backedUp();
        }
        verdicts.granted().forEach(ticket -> answer(ticket, Verdict.GRANTED));
        verdicts.inLine().forEach(ticket -> answer(ticket, Verdict.IN_LINE));
        return hasNews();
    }

    private synchronized boolean hasNews() {
        return !unsent.isEmpty() || !started.isEmpty() || !released.isEmpty() || !unused.isEmpty();
    }

    private static List<String> front(List<String> tickets) {
        return List.copyOf(tickets.subList(0, Math.min(tickets.size(), MAX_BATCH)));
    }

    private void giveUp() {
        List<String> unanswered;
        synchronized (this) {
            unanswered = List.copyOf(pending.keySet());
            started.clear();
            released.clear();
            unused.clear();
        }
        unanswered.forEach(ticket -> answer(ticket, Verdict.UNANSWERED));
    }

    private void answer(String ticket, Verdict verdict) {
        Pending answered;
        synchronized (this) {
            answered = pending.remove(ticket);
            unsent.remove(ticket);
        }
        if (answered != null) {
            answered.callback().accept(verdict);
        }
    }

    /** Ends a round of sending. Another node's release may make room for a pending request, so its verdict is asked for again. */
    private void sendLater(long pauseNanos) {
        synchronized (this) {
            sending = false;
            if (next != null) {
                next.cancel();
            }
            next = pending.isEmpty() && !hasNews()
                    ? null
                    : node.mailContext().scheduler().timeouts().schedule(pauseNanos, () -> add(() -> {}));
        }
    }
}
