package dev.troupe.core.spi.metrics;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Measurements;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.trace.Trace;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
    public static final String OTHER = Target.OTHER_TYPE;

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
        default void crashed(ActorType type, LocalActor<?> actor, Throwable cause, Trace trace) {}

        /** An actor is about to get a new instance after a crash. */
        default void restarted(ActorType type, LocalActor<?> actor) {}

        /** A message for such an actor was not handled. */
        default void deadLetter(ActorType type, DeadLetter letter) {}

        /** A sibling module has something to tell. */
        default void reported(MeterEvent report) {}
    }

    private final MailContext mailContext;
    private final Clock clock;
    private final LogLimit logLimit;
    private final Measurements hooks = new TurnObserver();
    private final Set<ThreadCounts> threads = new HashSet<>(); // those that run turns; guarded by this
    private final List<Listener> listeners = new CopyOnWriteArrayList<>(); // written under this
    private final Map<String, ActorType> byName = new LinkedHashMap<>(); // guarded by this
    private volatile IdentityHashMap<Object, ActorType> byKey = new IdentityHashMap<>(); // copied on write
    private volatile int epoch; // written under this
    private Clock.@Nullable Alarm nextEpoch; // guarded by this; null while the meter is off

    private Meter(MailContext mailContext) {
        this.mailContext = mailContext;
        clock = mailContext.scheduler().timeouts();
        logLimit = new LogLimit(log, "failed measurements", clock);
    }

    /** Returns a system's meter. */
    public static Meter of(MailContext mailContext) {
        return mailContext.service(Meter.class, Meter::new);
    }

    /** Adds a listener. The first one switches the meter on. */
    public synchronized void add(Listener listener) {
        byName.values().forEach(listener::found);
        listeners.add(listener);
        if (nextEpoch == null) {
            nextEpoch = clock.schedule(EPOCH_NANOS, this::beginEpoch);
            mailContext.measureWith(hooks);
        }
    }

    /** Removes a listener. The last one switches the meter off. */
    public synchronized void remove(Listener listener) {
        listeners.remove(listener);
        if (listeners.isEmpty() && nextEpoch != null) {
            nextEpoch.cancel();
            nextEpoch = null;
            mailContext.measureWith(null);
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
            type = new ActorType(this, name, byName.size());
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

    synchronized void register(ThreadCounts thread) {
        threads.add(thread);
    }

    synchronized void unregister(ThreadCounts thread) {
        if (threads.remove(thread)) {
            byName.values().forEach(type -> type.handledBefore += thread.handled(type));
        }
    }

    synchronized long handled(ActorType type) {
        return type.handledBefore
                + threads.stream().mapToLong(thread -> thread.handled(type)).sum();
    }

    private final class TurnObserver implements Measurements {
        @Override
        public void queuing(Envelope envelope, ThreadContext context) {
            ThreadCounts thread = ThreadCounts.of(context);
            if (thread.isDue(epoch)) {
                long now = clock.nanoTime();
                envelope.stamp(now, thread.take(now, epoch));
            }
        }

        @Override
        public void undelivered(Target<?> target, DeadLetter letter) {
            ActorType type = typeOf(target);
            tell(listener -> listener.deadLetter(type, letter));
        }

        @Override
        public void turnStarting(Envelope envelope, ThreadContext context) {
            ThreadCounts thread = ThreadCounts.of(context);
            TurnCounts counts = thread.find(context.typeIndex); // within a batch, this spares a read of the actor
            if (counts == null) {
                counts = countsFor(envelope.receiver(), thread);
                context.typeIndex = counts.type.index;
            }
            if (envelope.isStamped()) {
                reportWait(counts.type, envelope);
            }
            if (counts.isDue(epoch)) {
                counts.startedNanos = clock.nanoTime();
                counts.weight = counts.take(counts.startedNanos, epoch);
                thread.timed = counts;
            }
        }

        private TurnCounts countsFor(LocalActor<?> actor, ThreadCounts thread) {
            TurnCounts known = thread.find(actor.typeIndex);
            if (known != null) {
                return known;
            }
            ActorType type = typeOf(actor);
            actor.typeIndex = (short) type.index;
            return thread.findOrAdd(type, Meter.this);
        }

        private void reportWait(ActorType type, Envelope envelope) {
            Envelope.Stamp stamp = envelope.removeStamp();
            long nanos = clock.nanoTime() - stamp.queuedNanos();
            tell(listener -> listener.waited(type, envelope, nanos, stamp.weight()));
        }

        @Override
        public void turnEnded(Envelope envelope, ThreadContext context, @Nullable Throwable crash) {
            ThreadCounts thread = ThreadCounts.of(context);
            TurnCounts counts = thread.timed;
            if (counts != null) {
                thread.timed = null;
                reportTurn(counts, envelope);
            }
        }

        private void reportTurn(TurnCounts counts, Envelope envelope) {
            long nanos = clock.nanoTime() - counts.startedNanos;
            int weight = (int) counts.weight;

            tell(listener -> listener.ran(counts.type, envelope, nanos, weight));
        }

        @Override
        public void crashed(LocalActor<?> actor, Throwable cause, Trace trace) {
            ActorType type = typeOf(actor);
            tell(listener -> listener.crashed(type, actor, cause, trace));
        }

        @Override
        public void restarted(LocalActor<?> actor) {
            ActorType type = typeOf(actor);
            tell(listener -> listener.restarted(type, actor));
        }
    }
}
