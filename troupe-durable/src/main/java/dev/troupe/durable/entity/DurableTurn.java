package dev.troupe.durable.entity;

import static java.util.Objects.requireNonNull;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.BackgroundWork;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.Outputs;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.store.Address;
import dev.troupe.durable.store.StoredMessage;
import dev.troupe.durable.store.Timers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One turn as its handler sees it. It gathers all that the handler does, and encodes each value as it comes. */
final class DurableTurn implements DurableContext<Object, Object, Object>, Outputs, TurnExtension {
    private static final int MOST_BYTES = 64 << 20;

    final Effects effects;

    private final Entity entity;
    private final ThreadContext turn;
    private final @Nullable EntityEnvelope visit; // null in recovered()
    private final @Nullable DedupRecord claim;
    private final List<ReplyGate> gates;
    private @Nullable List<Runnable> ifCompleted;
    private @Nullable String messageId;
    private @Nullable RuntimeException spoiled; // what apply threw, which may have left the state half changed
    private boolean deleting;
    private boolean answered;

    DurableTurn(Entity entity, @Nullable EntityEnvelope visit, ThreadContext turn) {
        this.entity = entity;
        this.visit = visit;
        this.turn = turn;
        effects = entity.newEffects();
        claim = visit == null || visit.key == null ? null : new DedupRecord(entity, visit, visit.key);
        if (visit != null) {
            visit.finish(entity, effects);
        }
        gates = visit == null || visit.asks == null ? List.of() : shutGates(visit.asks.asks(), claim);
    }

    private static List<ReplyGate> shutGates(List<Ask<?>> asks, @Nullable DedupRecord claim) {
        return asks.size() == 1
                ? List.of(ReplyGate.shut(asks.getFirst(), claim))
                : asks.stream().map(ask -> ReplyGate.shut(ask, claim)).toList();
    }

    /** The handler has returned. Returns whether the entity is to be deleted. */
    boolean complete() {
        if (spoiled != null) {
            throw spoiled;
        }
        if (ifCompleted != null) {
            ifCompleted.forEach(Runnable::run);
        }
        if (claim != null && !deleting) {
            claim.markUnanswered(effects);
            entity.claims().add(claim);
        } else if (claim != null) {
            claim.orphan(true);
            gates.forEach(ReplyGate::unclaim);
        }
        if (visit != null && !answered) {
            entity.keepAsks(visit);
            gates.forEach(effects::output);
        }

        return deleting;
    }

    /** The handler has thrown. The asks that it had answered or passed on fail, but for those of a stored message. */
    void crashed(Throwable cause) {
        String text = entity.address.path() + " crashed on the request";
        if (visit instanceof StoredEnvelope stored) {
            gates.forEach(ReplyGate::withdraw);
            stored.takeAsks();
            effects.dropAllButAnswers(AskException.Reason.CRASHED, text, cause);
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

    private void inTurn(String method) {
        if (!turn.thread().equals(Thread.currentThread()) || !equals(turn.outputs())) {
            throw new IllegalStateException("DurableContext." + method + " of " + entity.address.path()
                    + " was called outside its turn. From another thread or a later turn, send it a message instead.");
        }
    }

    private void hasRoom(String method) {
        inTurn(method);
        if (effects.size() > MOST_BYTES) {
            throw new IllegalArgumentException("One turn of " + entity.address.path() + " may store and send about "
                    + (MOST_BYTES >> 20) + " MiB. Spread the work over several turns, with tells to itself.");
        }
    }

    @Override
    public String id() {
        return entity.address.id();
    }

    @Override
    public Object state() {
        inTurn("state");
        return entity.memory().state();
    }

    @Override
    public void emit(Object event) {
        hasRoom("emit");
        byte[] encoded = entity.host
                .definition()
                .codecs()
                .events()
                .encode(requireNonNull(event, "The event is null"), entity.node.references());
        try {
            entity.memory().apply(event);
        } catch (RuntimeException e) {
            spoiled = e;
            throw e;
        }
        effects.emit(encoded);
    }

    @Override
    public String messageId() {
        inTurn("messageId");
        if (messageId == null) {
            String given = visit == null ? null : visit.messageId();
            messageId = given != null
                    ? UndoIds.unmarked(given)
                    : Trace.random(entity.node.mailContext().scheduler().random())
                            .id();
        }
        return messageId;
    }

    @Override
    public String traceId() {
        inTurn("traceId");
        return trace().id();
    }

    private Trace trace() {
        return turn.trace(entity.node.mailContext());
    }

    @Override
    public DurablePid<Object> self() {
        return entity.self();
    }

    @Override
    public <U> DurablePid<U> entity(EntityType<U> type, String id) {
        return entity.node.pid(EntityDefinition.of(type), id);
    }

    @Override
    public void after(String key, Duration delay, Object message) {
        setTimer("after", key, Target.nanos(delay, "delay"), 0, message);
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
        hasRoom(method);
        Address.check(key, "key");
        byte[] encoded = entity.self()
                .codec()
                .encode(requireNonNull(message, "The timer's message is null"), entity.node.references());
        long due = entity.node
                .mailContext()
                .scheduler()
                .clock()
                .now()
                .plusNanos(delayNanos)
                .plusNanos(999_999)
                .toEpochMilli();
        effects.addTimer(
                Timers.set(entity.address, key, due, periodMillis, new StoredMessage(trace(), null, encoded).data()),
                due);
        ifCompleted(() -> entity.freeKey(key));
    }

    @Override
    public <R extends @Nullable Object> void pipe(
            String key, Callable<R> work, BiFunction<@Nullable R, @Nullable Throwable, Object> toMessage) {
        requireNonNull(work, "The work is null");
        requireNonNull(toMessage, "The function is null");
        freeKey("pipe", key);
        pipeBesideTimers(key, work, toMessage);
    }

    @Override
    public <R extends @Nullable Object> BackgroundWork pipeBesideTimers(
            String key, Callable<R> work, BiFunction<@Nullable R, @Nullable Throwable, Object> toMessage) {
        hasRoom("pipe");
        var pipe = new Pipe<R>(entity, key, trace(), work, toMessage);
        effects.output(pipe);
        ifCompleted(() -> entity.pipes.begin(pipe));
        return pipe;
    }

    @Override
    public void cancel(String key) {
        freeKey("cancel", key);
    }

    private void freeKey(String method, String key) {
        hasRoom(method);
        effects.add(Timers.cancel(entity.address, Address.check(key, "key")));
        ifCompleted(() -> entity.freeKey(key));
    }

    @Override
    public void delete() {
        inTurn("delete");
        deleting = true;
    }

    @Override
    public void write(Change change) {
        hasRoom("write");
        effects.addRider(change);
    }

    @Override
    public void afterCommit(Runnable action) {
        hasRoom("afterCommit");
        effects.output(action::run);
    }

    @Override
    public <T> boolean holdTell(Target<T> target, T message, long maxWaitNanos) {
        hasRoom("tell");
        Envelope envelope = Envelope.of(message, trace(), null);
        Observer observer = entity.node.mailContext().observer();
        if (observer != null) {
            observer.sending(target, envelope, turn);
        }
        if (!(target instanceof EntityPid<T> durable) || !durable.node.equals(entity.node)) {
            effects.output(new Outbox.HeldTell(target, envelope, maxWaitNanos));
            return true;
        }
        AskHolder asks = OutgoingMessage.asksOf(durable, envelope);
        if (asks != null) {
            effects.output(new Effects.Output() {
                @Override
                public void release() {}

                @Override
                public void drop(AskException.Reason reason, String text, Throwable cause) {
                    asks.release(reason, text, cause);
                }
            });
        }
        effects.send(OutgoingMessage.of(durable, envelope));
        return true;
    }

    @Override
    public <R extends @Nullable Object> void holdAnswer(Ask<R> ask, R value) {
        hold(new Effects.Answer<>(ask, value, null));
    }

    @Override
    public void holdRefusal(Ask<?> ask, Throwable cause) {
        hold(Effects.Answer.refusing(ask, cause));
    }

    private void hold(Effects.Answer<?> answer) {
        Ask<?> ask = answer.ask();
        DedupRecord own = claim != null && claim.awaits(ask) ? claim : null;
        if (own != null) {
            record(own, answer);
        }
        DedupRecord earlier = ReplyGate.claimOf(ask);
        if (earlier != null && !earlier.equals(own)) {
            record(earlier, answer);
        }
        effects.output(answer);
        answered |= visit != null && ask.equals(visit.asks) && ask.asks().size() == 1;
    }

    private void record(DedupRecord of, Effects.Answer<?> answer) {
        byte[] encoded = of.encode(answer);
        ifCompleted(() -> {
            if (!deleting) {
                of.markAnswered(effects, answer, encoded);
            }
        });
    }

    @Override
    public void beforeAsk(Target<?> target) {
        throw new IllegalStateException(entity.address.path() + " cannot ask " + target.path() + " in a durable turn,"
                + " which may be thrown away and run again (D2). Tell it and handle its answer as a message, or ask"
                + " inside ctx.pipe.");
    }
}
