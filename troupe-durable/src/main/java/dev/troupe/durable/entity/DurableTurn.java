package dev.troupe.durable.entity;

import static java.util.Objects.requireNonNull;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.Outputs;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.StateContext;
import dev.troupe.durable.delivery.DueTimers;
import dev.troupe.durable.delivery.EntityEnvelope;
import dev.troupe.durable.delivery.StoredEnvelope;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.PipedWork;
import dev.troupe.durable.spi.TurnExtension;
import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.store.StoredMessage;
import dev.troupe.durable.store.Timers;
import dev.troupe.durable.turn.DurableTarget;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.turn.HeldOutput;
import dev.troupe.durable.turn.HeldReply;
import dev.troupe.durable.turn.HeldTell;
import dev.troupe.durable.turn.OutgoingMessage;
import dev.troupe.durable.type.EntityDefinition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One turn as its handler sees it. It gathers all that the handler does into {@link Effects}, and encodes each value as
 * it comes, so that a bad value fails this turn and not a commit that others share.
 */
final class DurableTurn
        implements DurableContext<Object, Object, Object>, StateContext<Object, Object>, TurnExtension, Outputs {
    private static final int MOST_BYTES = 64 << 20;

    final Effects effects;
    final @Nullable EntityEnvelope envelope; // null in recovered()

    private final Entity entity;
    private final ThreadContext thread = ThreadContext.current();
    private final TurnReplies replies;
    private final boolean timersDue; // in recovered()
    private @Nullable List<Runnable> ifCompleted;
    private @Nullable String messageId;
    private @Nullable RuntimeException failedApply; // it may have left the state half changed
    private @Nullable Object nextState; // of a state actor
    private @Nullable Set<String> freedKeys; // in recovered(), whose stored timers this turn has cancelled
    private boolean hasEffect; // apart from refusing its own ask
    private boolean deleting;

    private DurableTurn(Entity entity, @Nullable EntityEnvelope envelope, boolean timersDue) {
        this.entity = entity;
        this.envelope = envelope;
        this.timersDue = timersDue;
        effects = entity.newEffects();
        if (envelope != null) {
            envelope.finish(entity, effects);
        }
        replies = new TurnReplies(entity, envelope, effects);
    }

    static DurableTurn of(Entity entity, EntityEnvelope envelope) {
        return new DurableTurn(entity, envelope, false);
    }

    static DurableTurn ofRecovery(Entity entity, boolean timersDue) {
        return new DurableTurn(entity, null, timersDue);
    }

    /** The handler has returned. Returns whether the entity is to be deleted. */
    boolean complete() {
        if (failedApply != null) {
            throw failedApply;
        }
        if (nextState != null) {
            effects.replaceLastEvent();
            emit(nextState);
        }
        if (ifCompleted != null) {
            ifCompleted.forEach(Runnable::run);
        }
        replies.complete(hasEffect, deleting);
        return deleting;
    }

    /** The handler has thrown. The asks that it had answered or passed on fail, apart from those of a stored message. */
    void crashed(Throwable cause) {
        String text = entity.address().path() + " crashed on the request";
        if (envelope instanceof StoredEnvelope stored) {
            replies.withdraw();
            stored.takeAsks();
            effects.dropAllButReplies(AskException.Reason.CRASHED, text, cause);
        } else {
            effects.drop(AskException.Reason.CRASHED, text, cause);
        }
    }

    private void ifCompleted(Runnable step) {
        if (ifCompleted == null) {
            ifCompleted = new ArrayList<>(2);
        }
        ifCompleted.add(step);
    }

    private void checkInTurn(String method) {
        if (!thread.thread().equals(Thread.currentThread()) || !equals(thread.outputs())) {
            throw new IllegalStateException(
                    "DurableContext." + method + " of " + entity.address().path()
                            + " was called outside its turn. From another thread or a later turn, send it a message instead.");
        }
    }

    /** Every method that adds to the effects begins here. */
    private void beginEffect(String method) {
        checkInTurn(method);
        if (effects.bytes() > MOST_BYTES) {
            throw new IllegalArgumentException("One turn of " + entity.address().path() + " may store and send about "
                    + (MOST_BYTES >> 20) + " MiB. Spread the work over several turns, with tells to itself.");
        }
        hasEffect = true;
    }

    private Trace trace() {
        return thread.trace(entity.node.mailContext());
    }

    // ---- DurableContext

    @Override
    public String id() {
        return entity.address().id();
    }

    @Override
    public Object state() {
        checkInTurn("state");
        return nextState != null ? nextState : requireNonNull(entity.loaded()).state();
    }

    @Override
    public void set(Object state) {
        beginEffect("set");
        nextState = requireNonNull(state, "The state is null");
    }

    @Override
    public Instant now() {
        return entity.node.mailContext().scheduler().clock().now();
    }

    @Override
    public void emit(Object event) {
        beginEffect("emit");
        byte[] encoded = encodeEvent(event);
        try {
            requireNonNull(entity.loaded()).apply(event);
        } catch (RuntimeException e) {
            failedApply = e;
            throw e;
        }
        effects.emit(encoded);
    }

    private byte[] encodeEvent(Object event) {
        return entity.type
                .codecs()
                .events()
                .encode(requireNonNull(event, "The event is null"), entity.node.references());
    }

    @Override
    public String messageId() {
        checkInTurn("messageId");
        if (messageId == null) {
            String given = envelope == null ? null : envelope.messageId();
            messageId = given != null
                    ? given
                    : Trace.random(entity.node.mailContext().scheduler().random())
                            .id();
        }
        return messageId;
    }

    @Override
    public String traceId() {
        checkInTurn("traceId");
        return trace().id();
    }

    @Override
    public DurablePid<Object> self() {
        return entity.self();
    }

    @Override
    @SuppressWarnings("unchecked") // the type's messages are U
    public <U> DurablePid<U> entity(EntityType<U> type, String id) {
        return (DurablePid<U>) entity.context.services().pid(EntityDefinition.of(type), id);
    }

    @Override
    public void after(String key, Duration delay, Object message) {
        setTimer("after", key, TimeUnit.NANOSECONDS.convert(requireNonNull(delay, "The delay is null")), 0, message);
    }

    @Override
    public void at(String key, Instant when, Object message) {
        setTimer(
                "at",
                key,
                TimeUnit.NANOSECONDS.convert(Duration.between(now(), requireNonNull(when, "The time is null"))),
                0,
                message);
    }

    @Override
    public void every(String key, Duration period, Object message) {
        long nanos = Target.nanos(period, "period");
        if (nanos < 1_000_000) {
            throw new IllegalArgumentException("The period must be at least a millisecond, but got " + period);
        }
        setTimer("every", key, nanos, Math.ceilDiv(nanos, 1_000_000), message);
    }

    private void setTimer(String method, String key, long delayNanos, long periodMillis, Object message) {
        beginEffect(method);
        Address.check(key, "key");
        byte[] encoded = entity.type
                .codecs()
                .messages()
                .encode(requireNonNull(message, "The timer's message is null"), entity.node.references());
        // Rounded up, so that it never fires early. A time that has passed is now.
        long due = Math.max(
                1,
                delayNanos <= 0
                        ? entity.node.nowMillis()
                        : now().plusNanos(delayNanos).plusNanos(999_999).toEpochMilli());
        var timer = new DueTimers.Setting(
                Timers.set(entity.address(), key, due, periodMillis, new StoredMessage(trace(), null, encoded).data()),
                due);
        // A setting that is due itself takes the place of the stored timer, or one deadline would fire twice.
        if (timersDue
                && delayNanos > 0
                && !freedKeys().contains(key)
                && entity.timers().postponeIfDue(key, timer)) {
            ifCompleted(() -> entity.pipes.cancel(key));
        } else {
            effects.addTimer(timer.change(), due);
            ifCompleted(() -> entity.freeKey(key));
        }
    }

    @Override
    public <R extends @Nullable Object> void pipe(
            String key, Callable<R> work, BiFunction<@Nullable R, @Nullable Throwable, Object> toMessage) {
        requireNonNull(work, "The work is null");
        requireNonNull(toMessage, "The function is null");
        freeKey("pipe", key);
        var _ = this.<R>startPipe(key, pipe -> pipe.runWatched(work, envelope == null), toMessage);
    }

    @Override
    public void cancel(String key) {
        freeKey("cancel", key);
    }

    private void freeKey(String method, String key) {
        beginEffect(method);
        effects.add(Timers.cancel(entity.address(), Address.check(key, "key")));
        if (timersDue) {
            freedKeys().add(key);
        }
        ifCompleted(() -> entity.freeKey(key));
    }

    private Set<String> freedKeys() {
        if (freedKeys == null) {
            freedKeys = new HashSet<>();
        }
        return freedKeys;
    }

    @Override
    public void delete() {
        checkInTurn("delete");
        hasEffect = true;
        deleting = true;
    }

    // ---- TurnExtension

    @Override
    public <R extends @Nullable Object> PipedWork pipeBesideTimers(
            String key, Callable<R> work, BiFunction<@Nullable R, @Nullable Throwable, Object> toMessage) {
        return this.<R>startPipe(key, _ -> work.call(), toMessage);
    }

    @Override
    public <R extends @Nullable Object> PipedWork pipeBehind(
            Consumer<Runnable> gate,
            String key,
            Callable<R> work,
            BiFunction<@Nullable R, @Nullable Throwable, Object> toMessage) {
        Pipe<R> pipe = this.<R>startPipe(key, _ -> work.call(), toMessage);
        pipe.waitFor(gate);
        return pipe;
    }

    private <R extends @Nullable Object> Pipe<R> startPipe(
            String key, Pipe.Work<R> work, BiFunction<@Nullable R, @Nullable Throwable, Object> toMessage) {
        beginEffect("pipe");
        var pipe = new Pipe<R>(entity, key, trace(), work, toMessage);
        effects.output(pipe);
        ifCompleted(() -> entity.pipes.begin(pipe));
        return pipe;
    }

    @Override
    public void write(Changes.Change change) {
        beginEffect("write");
        effects.addLasting(change);
    }

    @Override
    public void afterCommit(Runnable action) {
        beginEffect("afterCommit");
        effects.output(action::run);
    }

    @Override
    public long lastSeq() {
        checkInTurn("lastSeq");
        return requireNonNull(entity.loaded()).seq() + effects.eventCount();
    }

    @Override
    public void replaceEvents(List<?> events) {
        beginEffect("replaceEvents");
        effects.replaceEvents();
        events.forEach(event -> effects.emit(encodeEvent(event)));
    }

    @Override
    @SuppressWarnings("unchecked") // the type's codecs check each value
    public <T, S> StateContext<T, S> asStateContext() {
        return (StateContext<T, S>) this;
    }

    @Override
    public boolean offerToNewerRelease(Throwable cause) {
        return entity.delivery().offerToNewerRelease(entity.address(), cause);
    }

    @Override
    public void passivate() {
        afterCommit(entity.actor()::passivate);
    }

    @Override
    public void deadLetter(String reason) {
        checkInTurn("deadLetter");
        if (envelope instanceof StoredEnvelope stored) {
            effects.add(stored.asDeadLetter(entity, reason));
        }
    }

    // ---- Outputs: what the handler sends through pids and replies

    @Override
    public <T> boolean holdTell(Target<T> target, T message, long maxWaitNanos) {
        beginEffect("tell");
        Envelope sent = Envelope.of(message, trace(), null);
        Observer observer = entity.node.mailContext().observer();
        if (observer != null) {
            observer.sending(target, sent, thread);
        }
        if (!(target instanceof DurableTarget durable) || !durable.isStoredBy(entity.node)) {
            effects.output(new HeldTell(target, sent, maxWaitNanos));
            return true;
        }
        AskHolder asks = OutgoingMessage.holdAsks(sent, entity.node.mailContext());
        if (asks != null) {
            effects.output(new HeldOutput() {
                @Override
                public void release() {}

                @Override
                public void drop(AskException.Reason reason, String text, Throwable cause) {
                    asks.release(reason, text, cause);
                }
            });
        }
        effects.send(durable.encode(sent));
        return true;
    }

    @Override
    public <R extends @Nullable Object> void holdAnswer(Ask<R> ask, R value) {
        replies.hold(new HeldReply<>(ask, value, null));
    }

    @Override
    public void holdRefusal(Ask<?> ask, Throwable cause) {
        replies.hold(HeldReply.refusing(ask, cause));
    }

    @Override
    public void beforeAsk(Target<?> target) {
        throw new IllegalStateException(entity.address().path() + " cannot ask " + target.path() + " in a durable turn,"
                + " which may be thrown away and run again (D2). Tell it and handle its answer as a message, or ask"
                + " inside ctx.pipe.");
    }
}
