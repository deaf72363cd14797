package dev.troupe.core.cell;

import dev.troupe.ActorSystem;
import dev.troupe.Props;
import dev.troupe.Stats;
import dev.troupe.core.mail.LogLimit;
import dev.troupe.core.mail.MailContext;
import dev.troupe.core.mail.Observer;
import dev.troupe.core.mail.Paths;
import dev.troupe.core.mail.ThreadContext;
import dev.troupe.core.mail.TimeLimits;
import dev.troupe.core.mail.Topics;
import dev.troupe.core.mail.Trace;
import dev.troupe.core.schedule.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The inside of an {@link ActorSystem}: the tree of actors and their counters. Sibling modules start here. */
public final class SystemRuntime {
    private static final Logger log = LoggerFactory.getLogger(ActorSystem.class);

    private final ActorSystem system;
    private final String name;
    private final MailContext mailContext;
    private final Family root;
    private final Topics topics;
    private final Map<String, EntityTable<?>> entityTypes = new ConcurrentHashMap<>(); // written under root's lock
    private final Map<Class<?>, FactoryProfile> kinds = new ConcurrentHashMap<>();
    private final Set<String> localTypes = new HashSet<>(); // guarded by root
    private final Map<String, String> reservedTypes = new HashMap<>(); // to their owners; guarded by root
    private final LongAdder failed = new LongAdder();
    private final LongAdder restarted = new LongAdder();
    private final List<Observer> crashObservers = new CopyOnWriteArrayList<>();
    private final LogLimit crashLog;
    private final Shutdown shutdown;

    /** Starts the inside of a system. */
    public SystemRuntime(ActorSystem system, String name, TimeLimits limits, Function<String, Scheduler> scheduler) {
        this.system = system;
        this.name = name;
        mailContext = new MailContext(scheduler.apply(name), limits);
        topics = new Topics(mailContext);
        root = new Family(this, "/user", null);
        crashLog = new LogLimit(log, "crashes", mailContext.scheduler().timeouts());
        shutdown = new Shutdown(this);
        new Watchdog(mailContext).start();
    }

    /** Returns the inside of a system, which its public API does not show. */
    public static SystemRuntime of(ActorSystem system) {
        return ApiAccess.get().runtime(Objects.requireNonNull(system, "The system is null"));
    }

    /** Starts a system on another scheduler, which may start the usual one and wrap it. */
    public static ActorSystem create(ActorSystem.Builder settings, Function<Supplier<Scheduler>, Scheduler> scheduler) {
        return ApiAccess.get().build(settings, scheduler);
    }

    /** Returns the public face. */
    public ActorSystem system() {
        return system;
    }

    /** Returns the system's name. */
    public String name() {
        return name;
    }

    /** Returns what the system's mail shares. */
    public MailContext mailContext() {
        return mailContext;
    }

    /** Returns the top-level actors. */
    public Family root() {
        return root;
    }

    /** Returns the topics that {@link ActorSystem#topic} makes. */
    public Topics topics() {
        return topics;
    }

    /** Does what {@link ActorSystem#entities} does: registers a type that lives in this process alone. */
    public <T> EntityTable<T> localEntities(String type, Function<String, Props<T>> byId) {
        synchronized (root) {
            String owner = reservedTypes.get(Paths.checkName(type));
            if (owner != null) {
                throw new IllegalArgumentException("The entity type " + Paths.quote(type) + " belongs to " + owner
                        + ". ActorSystem.entities would make separate, local entities with the same ids. Get them from "
                        + owner + ", or choose another name.");
            }
            EntityTable<T> table = entities(type, byId);
            localTypes.add(type);
            return table;
        }
    }

    /**
     * Keeps {@link ActorSystem#entities} from making local twins of entities that may live elsewhere. It may be repeated,
     * and does not hinder {@link #entities}.
     *
     * @param owner who has the type, as in "the cluster"
     * @throws IllegalArgumentException if {@code ActorSystem.entities} has registered the name already
     */
    public void reserveEntityType(String type, String owner) {
        synchronized (root) {
            if (localTypes.contains(type)) {
                throw new IllegalArgumentException("The entity type " + Paths.quote(type) + " is taken by"
                        + " ActorSystem.entities, whose entities are local to this process. Register it only with "
                        + owner + ", or choose another name.");
            }
            reservedTypes.put(type, owner);
        }
    }

    /** Frees the names that an owner has reserved. */
    public void releaseEntityTypes(String owner) {
        synchronized (root) {
            reservedTypes.values().removeIf(owner::equals);
        }
    }

    /** Registers a type of entities for a sibling module. */
    public <T> EntityTable<T> entities(String type, Function<String, Props<T>> byId) {
        var table = new EntityTable<>(this, Paths.checkName(type), Objects.requireNonNull(byId, "byId is null"));
        synchronized (root) {
            if (mailContext.isClosing()) {
                throw new IllegalStateException("The actor system " + name + " is closed");
            } else if (root.isTaken(type)) {
                throw new IllegalArgumentException("The name " + Paths.quote(type) + " is taken under " + root.path());
            }
            entityTypes.put(type, table);
        }
        return table;
    }

    /** Frees the name of an entity type that has no live entity and will get no more mail. */
    public void removeEntities(String type) {
        EntityTable<?> table = entityTypes.remove(type);
        if (table != null) {
            table.live().close(false);
        }
    }

    boolean hasEntityType(String type) {
        return entityTypes.containsKey(type);
    }

    /** Returns the families that have no parent: the top-level actors, and each type of entities. */
    public List<Family> families() {
        var families = new ArrayList<Family>(List.of(root));
        synchronized (root) {
            entityTypes.values().forEach(table -> families.add(table.live()));
        }
        return families;
    }

    /** Visits each actor, parents first, until the visitor returns false. Returns whether it never did. */
    public boolean visit(Predicate<Cell<?>> visitor) {
        var open = new ArrayDeque<Family>(families());
        for (Family family = open.pollLast(); family != null; family = open.pollLast()) {
            for (Cell<?> cell : family.members()) {
                if (!visitor.test(cell)) {
                    return false;
                }
                Family children = cell.children();
                if (children != null) {
                    open.add(children);
                }
            }
        }
        return true;
    }

    /** Returns whether there was a moment during this call at which every actor was idle or backing off. */
    public boolean isAtRest() {
        long rests = mailContext.rests();
        // A parent that waits for its children is about to go on, even if the last of them has just left.
        return visit(cell -> cell.isIdle() || (cell.isSuspended() && cell.waitingOn() == null))
                && mailContext.rests() == rests;
    }

    /** Returns the counters. */
    public Stats stats() {
        var backlogs = new LongSummaryStatistics();
        visit(cell -> {
            if (!cell.isRetired()) {
                backlogs.accept(cell.backlog());
            }
            return true;
        });
        return new Stats(
                backlogs.getCount(),
                mailContext.handled(),
                failed.sum(),
                restarted.sum(),
                mailContext.deadLetters().count(),
                backlogs.getSum());
    }

    /** Returns {@link Stats#failed} without visiting the actors. */
    public long crashes() {
        return failed.sum();
    }

    /** Returns {@link Stats#restarted} without visiting the actors. */
    public long restarts() {
        return restarted.sum();
    }

    /** Tells an observer of crashes alone, which costs messages nothing. Returns what ends that. */
    public Runnable observeCrashes(Observer observer) {
        Observer guarded = mailContext.guard(observer);
        crashObservers.add(guarded);
        return () -> crashObservers.remove(guarded);
    }

    /** Has something closed with the system. Throws if the system is closing already. */
    public void attach(Attachment attachment) {
        shutdown.attach(attachment);
    }

    /** Undoes {@link #attach}, for something that was closed on its own. */
    public void detach(Attachment attachment) {
        shutdown.detach(attachment);
    }

    /** Returns what is attached, oldest first. */
    public List<Attachment> attachments() {
        return shutdown.attachments();
    }

    /** See {@link ActorSystem#close}. */
    public void close() {
        shutdown.close();
        crashLog.endPeriod();
        mailContext.deadLetters().flushLog();
    }

    boolean isClosedTo(ThreadContext context) {
        return mailContext.isClosing() && !context.isInside(mailContext);
    }

    void familyEnded() {
        shutdown.wake();
    }

    FactoryProfile kind(Supplier<?> factory) {
        FactoryProfile kind = kinds.get(factory.getClass());
        return kind != null ? kind : kinds.computeIfAbsent(factory.getClass(), _ -> new FactoryProfile());
    }

    void crashed(Cell<?> cell, Throwable cause, Trace trace) {
        failed.increment();
        Observer observer = mailContext.observer();
        if (observer != null) {
            observer.crashed(cell, cause, trace);
        }
        crashObservers.forEach(each -> each.crashed(cell, cause, trace));
        crashLog.error(() -> cell.path() + " crashed, in trace " + trace.id(), cause);
    }

    void restarted(Cell<?> cell) {
        restarted.increment();
        Observer observer = mailContext.observer();
        if (observer != null) {
            observer.restarted(cell);
        }
    }

    void logFailure(String what, Throwable cause) {
        crashLog.error(() -> what, cause);
    }
}
