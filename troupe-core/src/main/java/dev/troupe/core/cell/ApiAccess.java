package dev.troupe.core.cell;

import dev.troupe.ActorSystem;
import dev.troupe.Pool;
import dev.troupe.Props;
import dev.troupe.core.spi.SystemRuntime;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the runtime needs of the public API's classes and users must not see. {@link ActorSystem} installs the one
 * implementation when it is initialized, which is before any system or builder exists.
 */
public abstract class ApiAccess implements SystemRuntime.Access {
    private static volatile @Nullable ApiAccess installed;

    /** Creates the implementation. */
    protected ApiAccess() {}

    /** Makes this the implementation. */
    public final void install() {
        installed = this;
        SystemRuntime.install(this);
    }

    static ApiAccess get() {
        return Objects.requireNonNull(installed);
    }

    /** Returns the settings in props. */
    protected abstract <T> PropsDefinition<T> definition(Props<T> props);

    /** Returns the settings of a pool. */
    protected abstract <T> PoolPlan<T> plan(Pool<T> pool);
}
