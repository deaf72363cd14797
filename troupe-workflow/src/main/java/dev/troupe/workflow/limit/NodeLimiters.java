package dev.troupe.workflow.limit;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.StoreGauge;
import dev.troupe.core.spi.StoreGauges;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.HostedType;
import dev.troupe.workflow.Limit;
import dev.troupe.workflow.Limiter;
import dev.troupe.workflow.history.Micros;
import dev.troupe.workflow.step.NodeService;
import dev.troupe.workflow.table.WorkflowSchema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** The limits that are registered on one node of one store. Any thread may call it. */
public final class NodeLimiters extends NodeService {
    private final EntityType<LimitMessage> type;
    private final Map<String, Limiter> limiters = new LinkedHashMap<>(); // guarded by this
    private final Map<String, LimitClient> clients = new ConcurrentHashMap<>(); // a client outlasts a change of rules

    private NodeLimiters(DurableExtension node) {
        super(node);
        type = LimitActor.type(node);
    }

    /** See {@link Limiter#register}. */
    public static Limiter register(Durable durable, Limit limit) {
        var rules = new LimitMessage.Rules(
                Objects.requireNonNull(limit, "The limit is null").concurrent().orElse(0),
                limit.concurrentPerKey().orElse(0),
                limit.rate().map(Limit.Rate::starts).orElse(0),
                limit.rate().map(rate -> Micros.of(rate.window(), "window")).orElse(0L));
        DurableExtension node = DurableExtension.of(durable);
        WorkflowSchema.migrate(node.database());
        NodeLimiters all = of(node, NodeLimiters.class, NodeLimiters::new);
        DurablePid<LimitMessage> entity = durable.entities(all.type).get(limit.name());
        if (!entity.tell(rules)) {
            throw new StoreException("The limit " + Paths.quote(limit.name()) + " could not be stored");
        }
        var limiter = new StoredLimiter(
                node, limit, entity, all.clients.computeIfAbsent(limit.name(), _ -> new LimitClient(node, entity)));
        all.put(limiter);
        HostedType host = node.hosts().stream()
                .filter(type -> type.name().equals(LimitActor.TYPE))
                .findAny()
                .orElseThrow();
        var id = new StoreGauge.Id(StoreGauge.Kind.LIMIT_WAITING, limit.name(), "");
        StoreGauges.of(node.systemRuntime())
                .add(
                        new StoreGauge(id, () -> (double) limiter.status().waiting(), host::ownsFirstShard),
                        node::isClosing);
        return limiter;
    }

    /**
     * Has this node host the store's limits, if it has any. Steps that are in line then still get their turns under a release
     * that registers no limit. It blocks on the store.
     */
    public static void hostStoredLimits(DurableExtension node) {
        if (LimitTables.hasAnyLimit(node.reads())) {
            var _ = node.durable().entities(of(node, NodeLimiters.class, NodeLimiters::new).type);
        }
    }

    /** See {@link Limiter#registered}. */
    public static List<Limiter> registered(ActorSystem system) {
        return openOn(system, NodeLimiters.class)
                .flatMap(all -> all.limiters().stream())
                .toList();
    }

    /** Returns the address of a limit, which need not be registered on this node. */
    public static DurablePid<LimitMessage> entity(DurableContext<?, ?, ?> ctx, DurableExtension node, String name) {
        return ctx.entity(of(node, NodeLimiters.class, NodeLimiters::new).type, name);
    }

    @Override
    public void beforeActorsStop() {
        clients.values().forEach(LimitClient::close);
        awaitAsks(() -> clients.values().stream().noneMatch(LimitClient::isSending));
    }

    private synchronized void put(Limiter limiter) {
        limiters.put(limiter.name(), limiter);
    }

    private synchronized List<Limiter> limiters() {
        return List.copyOf(limiters.values());
    }
}
