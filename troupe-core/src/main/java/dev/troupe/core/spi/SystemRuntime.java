package dev.troupe.core.spi;

import dev.troupe.ActorSystem;
import dev.troupe.Props;
import dev.troupe.Stats;
import dev.troupe.core.annotation.Internal;
import dev.troupe.core.schedule.TaskScheduler;
import dev.troupe.core.spi.mail.ActorGroup;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.Topics;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An {@link ActorSystem} as Troupe's other modules see it. Thread-safe. */
public abstract class SystemRuntime {
    private static volatile @Nullable Access access;

    /**
     * Reaches the package-private parts of {@link ActorSystem}, which installs it before any system or builder exists.
     */
    @Internal
    public interface Access {
        /** Returns the runtime of a system. */
        SystemRuntime runtime(ActorSystem system);

        /** See {@link SystemRuntime#create}. */
        ActorSystem build(ActorSystem.Builder settings, Function<Supplier<TaskScheduler>, TaskScheduler> scheduler);
    }

    /** Creates a runtime. */
    @Internal
    protected SystemRuntime() {}

    /** Sets what {@link #of} and {@link #create} use. */
    @Internal
    public static void install(Access installed) {
        access = installed;
    }

    /** Returns the runtime of a system. */
    public static SystemRuntime of(ActorSystem system) {
        Objects.requireNonNull(system, "The system is null");
        return Objects.requireNonNull(access).runtime(system);
    }

    /** Starts a system on another scheduler, which may start the usual one and wrap it. */
    @Internal
    public static ActorSystem create(
            ActorSystem.Builder settings, Function<Supplier<TaskScheduler>, TaskScheduler> scheduler) {
        return Objects.requireNonNull(access).build(settings, scheduler);
    }

    /** Returns the system that users see. */
    public abstract ActorSystem system();

    /** Returns the system's name. */
    public abstract String name();

    /** Returns what the system's mail shares, including its scheduler. */
    public abstract MailContext mailContext();

    // ---- Entities and topics

    /**
     * Registers a type of entities.
     *
     * @throws IllegalArgumentException if the name is malformed or taken
     */
    public abstract <T> EntityTable<T> entities(String type, Function<String, Props<T>> byId);

    /**
     * Registers a type of entities that each carry an object which outlives their restarts; see {@link
     * LocalActor#attachment}. Both functions run on the sender's thread. If senders race, one result is dropped unused.
     */
    public abstract <T, A> EntityTable<T> entities(
            String type, Function<String, A> attachmentById, Function<A, Props<T>> props);

    /** Frees the name of an entity type that has no live entity and will get no more mail. */
    public abstract void removeEntities(String type);

    /**
     * Keeps {@link ActorSystem#entities} from making local twins of entities that may live elsewhere. It may be
     * repeated, and does not hinder {@link #entities}.
     *
     * @param owner who has the type, as in "the cluster"
     * @throws IllegalArgumentException if {@code ActorSystem.entities} has registered the name already
     */
    public abstract void reserveEntityType(String type, String owner);

    /** Frees the names that an owner has reserved. */
    public abstract void releaseEntityTypes(String owner);

    /** Returns the topics that {@link ActorSystem#topic} makes. */
    public abstract Topics topics();

    // ---- Looking at the actors

    /** Returns the top-level actors. */
    public abstract ActorGroup root();

    /** Returns the groups that have no parent: the top-level actors, and then each type of entities. */
    public abstract List<ActorGroup> families();

    /**
     * Visits each actor, parents first, as {@link ActorGroup#visit} does, until the visitor returns false.
     *
     * @return whether it never did
     */
    public final boolean visit(Predicate<? super LocalActor<?>> visitor) {
        var open = new ArrayDeque<ActorGroup>(families());
        Predicate<LocalActor<?>> descending = actor -> {
            boolean goOn = visitor.test(actor);
            ActorGroup children =
                    actor.children(); // afterwards, since an actor that is idle now may have just had some
            if (children != null) {
                open.add(children);
            }
            return goOn;
        };
        while (!open.isEmpty()) {
            if (!open.remove().visit(descending)) {
                return false;
            }
        }
        return true;
    }

    /** Returns {@link Stats#failed} without visiting the actors. */
    public abstract long crashes();

    /** Returns {@link Stats#restarted} without visiting the actors. */
    public abstract long restarts();

    /** Tells an observer of crashes alone, which costs messages nothing. Returns what ends that. */
    public abstract Runnable observeCrashes(Observer observer);

    // ---- Closing

    /**
     * Has an extension closed with the system.
     *
     * @throws IllegalStateException if the system is closing already
     */
    public abstract void attach(SystemExtension extension);

    /** Undoes {@link #attach}, for an extension that was closed on its own. */
    public abstract void detach(SystemExtension extension);

    /** Returns what is attached, oldest first. */
    public abstract List<SystemExtension> extensions();

    /** See {@link ActorSystem#close}. */
    public abstract void close();
}
