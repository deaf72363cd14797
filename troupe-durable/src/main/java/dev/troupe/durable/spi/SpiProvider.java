package dev.troupe.durable.spi;

import dev.troupe.ActorSystem;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Session;
import java.lang.invoke.MethodHandles;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Implements the static methods of this package, which the runtime depends on and so cannot call. {@link Durable} installs
 * the one implementation when it is initialized. Sibling modules have no use for it.
 */
public abstract class SpiProvider {
    private static volatile @Nullable SpiProvider installed;

    /** Creates the implementation. */
    protected SpiProvider() {}

    /** Makes this the implementation. */
    public final void install() {
        installed = this;
    }

    static SpiProvider get() {
        if (installed == null) {
            try {
                MethodHandles.lookup().ensureInitialized(Durable.class);
            } catch (IllegalAccessException e) {
                throw new LinkageError(e.getMessage(), e);
            }
        }
        return Objects.requireNonNull(installed);
    }

    /** See {@link DurableExtension#of}. */
    protected abstract DurableExtension of(Durable durable);

    /** See {@link DurableExtension#openOn}. */
    protected abstract List<DurableExtension> openOn(ActorSystem system);

    /** See {@link DurableExtension#openShared}. */
    protected abstract DurableExtension openShared(
            ActorSystem system, Store store, Duration lease, Function<DurableExtension, Placement> placement);

    /** See {@link DurableExtension#messageIdOf}. */
    protected abstract @Nullable String messageIdOf(DurablePid<?> pid);

    /** See {@link EntityBehavior#type}. */
    protected abstract <T, E, S> EntityType<T> type(
            String name,
            Class<T> messages,
            Class<E> events,
            Class<S> state,
            Supplier<? extends EntityBehavior<T, E, S>> factory,
            EntityBehavior.TypeExtension extension);

    /** See {@link Settlement#ofAsk}. */
    protected abstract <T, R extends @Nullable Object> Settlement<R> settleAsk(
            DurablePid<T> entity, String messageId, Function<Reply<R>, T> request, Settlement.Asker asker);

    /** See {@link Settlement#ofTell}. */
    protected abstract <T> Settlement<@Nullable Void> settleTell(
            DurablePid<T> entity, String messageId, T message, Settlement.Asker asker);

    /** See {@link StoreTables#migrate}. */
    protected abstract void migrate(Database database, String module, List<String> steps);

    /** See {@link StoreTables#expire}. */
    protected abstract boolean expireNode(Session session, long node) throws SQLException;

    /** See {@link StoreTables#lastCommit}. */
    protected abstract long lastCommit(Session session) throws SQLException;
}
