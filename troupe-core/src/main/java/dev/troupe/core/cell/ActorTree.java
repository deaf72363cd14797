package dev.troupe.core.cell;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.Decision;
import dev.troupe.Props;
import dev.troupe.Stats;
import dev.troupe.core.mailbox.MailboxCursor;
import dev.troupe.core.schedule.MemoryReserve;
import dev.troupe.core.schedule.TaskScheduler;
import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.ActorGroup;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Measurements;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.TimeLimits;
import dev.troupe.core.spi.mail.Topics;
import dev.troupe.core.spi.trace.Trace;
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
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The inside of an {@link ActorSystem}: the tree of actors, the entity types and their counters. */
public final class ActorTree extends SystemRuntime {
    private static final Logger log = LoggerFactory.getLogger(ActorSystem.class);

    static { // for an actor whose first crash is for lack of memory (G11)
        MemoryReserve.preload(
                Cell.class,
                Lifecycle.class,
                SoftInstance.class,
                LocalActor.class,
                Trace.class,
                Decision.class,
                AskException.class);
        // The compiler inlines no method whose signature names a class that is not loaded, as these may never be.
        MemoryReserve.preload(Measurements.class, Observer.class, Extras.class, MailboxCursor.class);
    }

    private final ActorSystem system;
    private final String name;
    private final MailContext mailContext;
    private final Family root;
    private final Topics topics;
    private final Map<String, LocalEntities<?>> entityTypes = new ConcurrentHashMap<>(); // written under root's lock
    private final Map<Class<?>, FactoryProfile> profiles = new ConcurrentHashMap<>();
    private final Set<String> localTypes = new HashSet<>(); // guarded by root
    private final Map<String, String> reservedTypes = new HashMap<>(); // to their owners; guarded by root
    private final LongAdder failed = new LongAdder();
    private final LongAdder restarted = new LongAdder();
    private final List<Observer> crashObservers = new CopyOnWriteArrayList<>();
    private final LogLimit crashLog;
    private final Shutdown shutdown;

    /** Starts the inside of a system. */
    public ActorTree(ActorSystem system, String name, TimeLimits limits, Function<String, TaskScheduler> scheduler) {
        this.system = system;
        this.name = name;
        mailContext = new MailContext(scheduler.apply(name), limits);
        var _ = mailContext.service(SystemRuntime.class, _ -> this);
        topics = new Topics(mailContext);
        root = new Family(this, "/user", null);
        crashLog = new LogLimit(log, "crashes", mailContext.scheduler().timeouts());
        shutdown = new Shutdown(this);
        new Watchdog(mailContext).start();
    }

    @Override
    public ActorSystem system() {
        return system;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public MailContext mailContext() {
        return mailContext;
    }

    @Override
    public Family root() {
        return root;
    }

    @Override
    public Topics topics() {
        return topics;
    }

    /** Does what {@link ActorSystem#entities} does: registers a type that lives in this process alone. */
    public <T> LocalEntities<T> localEntities(String type, Function<String, Props<T>> byId) {
        synchronized (root) {
            String owner = reservedTypes.get(Paths.checkName(type));
            if (owner != null) {
                throw new IllegalArgumentException("The entity type " + Paths.quote(type) + " belongs to " + owner
                        + ". ActorSystem.entities would make separate, local entities with the same ids. Get them from "
                        + owner + ", or choose another name.");
            }
            LocalEntities<T> table = entities(type, byId);
            localTypes.add(type);
            return table;
        }
    }

    @Override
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

    @Override
    public void releaseEntityTypes(String owner) {
        synchronized (root) {
            reservedTypes.values().removeIf(owner::equals);
        }
    }

    @Override
    public <T> LocalEntities<T> entities(String type, Function<String, Props<T>> byId) {
        Objects.requireNonNull(byId, "byId is null");
        return register(type, id -> new LocalEntities.Blueprint<>(byId.apply(id), null));
    }

    @Override
    public <T, A> LocalEntities<T> entities(
            String type, Function<String, A> attachmentById, Function<A, Props<T>> props) {
        return register(type, id -> {
            A attachment = attachmentById.apply(id);
            return new LocalEntities.Blueprint<>(props.apply(attachment), attachment);
        });
    }

    private <T> LocalEntities<T> register(String type, Function<String, LocalEntities.Blueprint<T>> byId) {
        var table = new LocalEntities<>(this, Paths.checkName(type), byId);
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

    @Override
    public void removeEntities(String type) {
        LocalEntities<?> table = entityTypes.remove(type);
        if (table != null) {
            table.live().close(false);
        }
    }

    boolean hasEntityType(String type) {
        return entityTypes.containsKey(type);
    }

    @Override
    public List<ActorGroup> families() {
        return List.copyOf(rootFamilies());
    }

    List<Family> rootFamilies() {
        var families = new ArrayList<Family>(List.of(root));
        synchronized (root) {
            entityTypes.values().forEach(table -> families.add(table.live()));
        }
        return families;
    }

    /** Returns whether there was a moment during this call at which every actor was idle or backing off. */
    public boolean isAtRest() {
        long idleCount = mailContext.idleCount();
        // A parent that waits for its children is about to go on, even if the last of them has just left.
        return visit(cell -> cell.isIdle() || (cell.isSuspended() && cell.waitingOn() == null))
                && mailContext.idleCount() == idleCount;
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

    @Override
    public long crashes() {
        return failed.sum();
    }

    @Override
    public long restarts() {
        return restarted.sum();
    }

    @Override
    public Runnable observeCrashes(Observer observer) {
        Observer guarded = mailContext.guard(observer);
        crashObservers.add(guarded);
        return () -> crashObservers.remove(guarded);
    }

    @Override
    public void attach(SystemExtension extension) {
        shutdown.attach(extension);
    }

    @Override
    public void detach(SystemExtension extension) {
        shutdown.detach(extension);
    }

    @Override
    public List<SystemExtension> extensions() {
        return shutdown.extensions();
    }

    @Override
    public void close() {
        shutdown.close();
        crashLog.endPeriod();
        mailContext.flushLog();
    }

    boolean isClosedTo(ThreadContext context) {
        return mailContext.isClosing() && !context.isInside(mailContext);
    }

    void familyEnded() {
        shutdown.wake();
    }

    FactoryProfile profile(Supplier<?> factory) {
        FactoryProfile profile = profiles.get(factory.getClass());
        return profile != null ? profile : profiles.computeIfAbsent(factory.getClass(), _ -> new FactoryProfile());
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
