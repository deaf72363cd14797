package dev.troupe.workflow.limit;

import dev.troupe.Backoff;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.EntityBehavior;
import dev.troupe.durable.spi.TurnExtension;
import dev.troupe.workflow.limit.LimitMessage.Acquire;
import dev.troupe.workflow.limit.LimitMessage.Rules;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A limit's entity. Its events are only the changes of its rules; the {@link Dispatcher} keeps all else in rows. */
final class LimitActor implements EntityBehavior<LimitMessage, Rules, Rules> {
    static final String TYPE = "troupe-limit";

    private final DurableExtension node;
    private @Nullable Dispatcher dispatcher;

    private LimitActor(DurableExtension node) {
        this.node = node;
    }

    static EntityType<LimitMessage> type(DurableExtension node) {
        return EntityBehavior.type(
                        TYPE,
                        LimitMessage.class,
                        Rules.class,
                        Rules.class,
                        () -> new LimitActor(node),
                        new EntityBehavior.TypeExtension() {})
                .retry(Integer.MAX_VALUE, Backoff.exponential(Duration.ofMillis(100), Duration.ofSeconds(10)));
    }

    /** Until its rules arrive, a limit has one permit. */
    @Override
    public Rules initial() {
        return new Rules(1, 0, 0, 0);
    }

    @Override
    public Rules apply(Rules state, Rules event) {
        return event;
    }

    @Override
    public void recovered(DurableContext<LimitMessage, Rules, Rules> ctx, TurnExtension turn) {
        dispatcher = new Dispatcher(new LimitTurn(node, ctx, turn));
        dispatcher.dispatch();
    }

    @Override
    public void receive(DurableContext<LimitMessage, Rules, Rules> ctx, TurnExtension turn, LimitMessage message) {
        Dispatcher limit = Objects.requireNonNull(dispatcher);
        limit.turn.begin(ctx, turn);
        switch (message) {
            case Rules rules -> limit.redefine(rules);
            case LimitMessage.Join join -> limit.enqueue(join.ticket(), join.key(), join.workflow(), join.run());
            case LimitMessage.Exchange exchange -> exchange.reply().send(limit.exchange(exchange));
            case Acquire acquire -> limit.acquire(acquire);
            case LimitMessage.Leave(String ticket) -> limit.leave(ticket);
            case LimitMessage.Tick _ -> limit.tick();
            case LimitMessage.PageRead page -> limit.pageRead(page);
            case LimitMessage.OfferEnded ended -> limit.offerEnded(ended);
            case LimitMessage.Probed probed -> limit.probed(probed);
            case LimitMessage.NodesGone(var nodes) -> limit.nodesGone(nodes);
        }
        limit.dispatch();
    }
}
