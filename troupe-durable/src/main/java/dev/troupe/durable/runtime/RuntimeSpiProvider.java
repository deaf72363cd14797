package dev.troupe.durable.runtime;

import dev.troupe.ActorSystem;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.durable.client.EntityPid;
import dev.troupe.durable.client.Settler;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.EntityBehavior;
import dev.troupe.durable.spi.Placement;
import dev.troupe.durable.spi.Settlement;
import dev.troupe.durable.spi.SpiProvider;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Session;
import dev.troupe.durable.store.Migrations;
import dev.troupe.durable.store.NodeTable;
import dev.troupe.durable.type.EntityDefinition;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Connects the static methods of the extension package to the runtime. */
public final class RuntimeSpiProvider extends SpiProvider {
    /** Creates it. */
    public RuntimeSpiProvider() {}

    @Override
    protected DurableExtension of(Durable durable) {
        return DurableRuntime.of(durable).extension();
    }

    @Override
    protected List<DurableExtension> openOn(ActorSystem system) {
        return DurableRuntime.openOn(system).stream()
                .map(DurableRuntime::extension)
                .toList();
    }

    @Override
    protected DurableExtension openShared(
            ActorSystem system, Store store, Duration lease, Function<DurableExtension, Placement> placement) {
        return DurableRuntime.openShared(system, store, lease, placement).extension();
    }

    @Override
    protected @Nullable String messageIdOf(DurablePid<?> pid) {
        return EntityPid.untyped(pid).messageId();
    }

    @Override
    protected <T, E, S> EntityType<T> type(
            String name,
            Class<T> messages,
            Class<E> events,
            Class<S> state,
            Supplier<? extends EntityBehavior<T, E, S>> factory,
            EntityBehavior.TypeExtension extension) {
        return EntityDefinition.create(name, messages, events, state, factory, extension);
    }

    @Override
    protected <T, R extends @Nullable Object> Settlement<R> settleAsk(
            DurablePid<T> entity, String messageId, Function<Reply<R>, T> request, Settlement.Asker asker) {
        return new Settler(EntityPid.untyped(entity), messageId, asker).<T, R>ofAsk(request);
    }

    @Override
    protected <T> Settlement<@Nullable Void> settleTell(
            DurablePid<T> entity, String messageId, T message, Settlement.Asker asker) {
        return new Settler(EntityPid.untyped(entity), messageId, asker).ofTell(message);
    }

    @Override
    protected void migrate(Database database, String module, List<String> steps) {
        Migrations.migrate(database, module, steps);
    }

    @Override
    protected boolean expireNode(Session session, long node) throws SQLException {
        return NodeTable.expire(session, node);
    }

    @Override
    protected long lastCommit(Session session) throws SQLException {
        return NodeTable.lastCommit(session);
    }
}
