package dev.troupe;

import dev.troupe.core.cell.ApiAccess;
import dev.troupe.core.cell.PoolPlan;
import dev.troupe.core.cell.PropsDefinition;
import dev.troupe.core.schedule.TaskScheduler;
import dev.troupe.core.spi.SystemRuntime;
import java.util.function.Function;
import java.util.function.Supplier;

/** Shows the runtime the package-private parts of the public API. */
final class InternalAccess extends ApiAccess {
    @Override
    public SystemRuntime runtime(ActorSystem system) {
        return system.tree;
    }

    @Override
    public ActorSystem build(ActorSystem.Builder settings, Function<Supplier<TaskScheduler>, TaskScheduler> scheduler) {
        return settings.build(scheduler);
    }

    @Override
    protected <T> PropsDefinition<T> definition(Props<T> props) {
        return props.definition;
    }

    @Override
    protected <T> PoolPlan<T> plan(Pool<T> pool) {
        return pool.plan;
    }
}
