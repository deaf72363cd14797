package dev.troupe.core.mail;

import dev.troupe.DeadLetter;
import dev.troupe.core.schedule.Clock;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Measures a system by type of actor, for a few nanoseconds per message. It is off while it has no listener.
 *
 * <p>Reading the clock costs as much as a whole message, and a shared counter more. So each runner counts in a {@link
 * TurnCounts} of its own, and a {@link Sampler} picks the turns and the waits that are timed.
 */
public final class Meter {
    /** How many types are told apart. Later ones count as {@link #OTHER}. */
    public static final int MOST_TYPES = 200;

    /** The name of the type that stands for all past the limit, and for actors that are not in this process. */
    public static final String OTHER = "other";

    private static final Logger log = LoggerFactory.getLogger(Meter.class);
    private static final int MOST_KEYS = 4096;
    private static final long EPOCH_NANOS = 1_000_000_000;

    /** Hears of what happens, on the thread where it does. Its methods must be quick. */
    public interface Listener {
        /** There is such a type. It is called once for each, under the meter's lock, before anything else about it. */
        default void found(ActorType type) {}

        /** A sampled message, which stands for {@code weight} of them, has reached its handler after this long. */
        default void waited(ActorType type, Envelope envelope, long nanos, int weight) {}

        /** A sampled turn, which stands for {@code weight} turns of its type, has ended after this long. */
        default void ran(ActorType type, Envelope envelope, long nanos, int weight) {}

        /** An actor's handler, hook or factory threw, or its child escalated. */
        default void crashed(ActorType type, Mailbox<?> actor, Throwable cause, Trace trace) {}

        /** An actor is about to get a new instance after a crash. */
        default void restarted(ActorType type, Mailbox<?> actor) {}

        /** A message for such an actor was not handled. */
        default void deadLetter(ActorType type, DeadLetter letter) {}

        /** A sibling module has something to tell. */
        default void reported(MeterEvent report) {}
    }

    /** Stands in an envelope for its trace, from the moment that it is queued until its turn, if its wait is sampled. */
    record Stamp(@Nullable Trace trace, long queuedNanos, int weight) {}

    private final MailContext mailContext;
    private final Clock clock;
    private final LogLimit logLimit;
    private final Observer turns = new Turns();
    private final List<Listener> listeners = new CopyOnWriteArrayList<>(); // written under this
    private final Map<String, ActorType> byName = new LinkedHashMap<>(); // guarded by this
    private volatile IdentityHashMap<Object, ActorType> byKey = new IdentityHashMap<>(); // copied on write
    private volatile int epoch; // written under this
    private Clock.@Nullable Alarm nextEpoch; // guarded by this; null while the meter is off

    Meter(MailContext mailContext) {
        this.mailContext = mailContext;
        clock = mailContext.scheduler().timeouts();
        logLimit = new LogLimit(log, "failed measurements", clock);
    }

    /** Adds a listener. The first one switches the meter on. */
    public synchronized void add(Listener listener) {
        byName.values().forEach(listener::found);
        listeners.add(listener);
        if (nextEpoch == null) {
            nextEpoch = clock.schedule(EPOCH_NANOS, this::beginEpoch);
            mailContext.metering = true;
            mailContext.observeUnguarded(turns);
        }
    }

    /** Removes a listener. The last one switches the meter off. */
    public synchronized void remove(Listener listener) {
        listeners.remove(listener);
        if (listeners.isEmpty() && nextEpoch != null) {
            nextEpoch.cancel();
            nextEpoch = null;
            mailContext.metering = false;
            mailContext.unobserve(turns);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // under the lock
    private synchronized void beginEpoch() {
        if (nextEpoch != null) {
            epoch++;
            nextEpoch.cancel();
            nextEpoch = clock.schedule(EPOCH_NANOS, this::beginEpoch);
        }
    }

    /** Returns the types that have been met so far. */
    public synchronized List<ActorType> types() {
        return List.copyOf(byName.values());
    }

    /** Returns the type of the actor at an address. */
    public ActorType typeOf(Target<?> target) {
        Object key = target.typeKey();
        ActorType known = byKey.get(key);
        return known != null ? known : enter(key);
    }

    private synchronized ActorType enter(Object key) {
        String wanted = key instanceof Class<?> actorClass ? ActorType.nameOf(actorClass) : key.toString();
        String name = byName.size() < MOST_TYPES || byName.containsKey(wanted) ? wanted : OTHER;
        ActorType type = byName.get(name);
        if (type == null) {
            type = new ActorType(mailContext, name, byName.size());
            byName.put(name, type);
            ActorType found = type;
            tell(listener -> listener.found(found));
        }
        var keys = byKey.size() < MOST_KEYS ? new IdentityHashMap<>(byKey) : new IdentityHashMap<Object, ActorType>();
        keys.put(key, type);
        byKey = keys;
        return type;
    }

    /** Passes a report to the listeners, if there are any. */
    public void report(MeterEvent report) {
        tell(listener -> listener.reported(report));
    }

    /** A listener calls into a metrics library, whose failure must not become an actor's or a store's. */
    private void tell(Consumer<Listener> news) {
        for (Listener listener : listeners) {
            try {
                news.accept(listener);
            } catch (Throwable e) {
                logLimit.error(() -> "A measurement could not be recorded", e);
            }
        }
    }

    /** An envelope is about to enter a mailbox. */
    void queuing(Envelope envelope, ThreadContext context) {
        if (context.isDue(epoch)) {
            long now = clock.nanoTime();
            envelope.stamp(now, context.take(now, epoch));
        }
    }

    boolean isOwn(Observer observer) {
        return observer instanceof Turns;
    }

    void deadLetter(Target<?> target, DeadLetter letter) {
        ActorType type = typeOf(target);
        tell(listener -> listener.deadLetter(type, letter));
    }

    private final class Turns implements Observer {
        @Override
        public void turnStarting(Envelope envelope, ThreadContext context) {
            TurnCounts tally = context.tally();
            if (tally == null) {
                tally = context.countAs(envelope.mailbox());
                if (tally == null) {
                    tally = meet(envelope.mailbox(), context);
                }
            }
            if (envelope.isStamped()) {
                reportWait(tally.type, envelope);
            }
            if (tally.isDue(epoch)) {
                tally.startedNanos = clock.nanoTime();
                tally.weight = tally.take(tally.startedNanos, epoch);
                context.timed = tally;
            }
        }

        private TurnCounts meet(Mailbox<?> actor, ThreadContext context) {
            ActorType type = typeOf(actor);
            actor.typeIndex = (short) type.index;
            return context.countAs(type);
        }

        private void reportWait(ActorType type, Envelope envelope) {
            Stamp stamp = envelope.removeStamp();
            long nanos = clock.nanoTime() - stamp.queuedNanos();
            tell(listener -> listener.waited(type, envelope, nanos, stamp.weight()));
        }

        @Override
        public void turnEnded(Envelope envelope, ThreadContext context, @Nullable Throwable crash) {
            TurnCounts tally = context.timed;
            if (tally != null) {
                context.timed = null;
                reportTurn(tally, envelope);
            }
        }

        private void reportTurn(TurnCounts tally, Envelope envelope) {
            long nanos = clock.nanoTime() - tally.startedNanos;
            int weight = (int) tally.weight;

            tell(listener -> listener.ran(tally.type, envelope, nanos, weight));
        }

        @Override
        public void crashed(Mailbox<?> actor, Throwable cause, Trace trace) {
            ActorType type = typeOf(actor);
            tell(listener -> listener.crashed(type, actor, cause, trace));
        }

        @Override
        public void restarted(Mailbox<?> actor) {
            ActorType type = typeOf(actor);
            tell(listener -> listener.restarted(type, actor));
        }
    }
}
