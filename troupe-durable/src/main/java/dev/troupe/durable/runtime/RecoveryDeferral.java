package dev.troupe.durable.runtime;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.durable.Durable;

/** Holds back the background work of the stores that are opened on a system. See {@link Durable#deferRecovery}. */
public final class RecoveryDeferral implements Durable.Deferral, SystemExtension {
    private final SystemRuntime systemRuntime;

    private RecoveryDeferral(SystemRuntime systemRuntime) {
        this.systemRuntime = systemRuntime;
    }

    /** Begins a deferral. */
    public static Durable.Deferral begin(ActorSystem system) {
        var deferral = new RecoveryDeferral(SystemRuntime.of(system));
        deferral.systemRuntime.attach(deferral);
        return deferral;
    }

    static boolean isActive(SystemRuntime systemRuntime) {
        return systemRuntime.extensions().stream().anyMatch(RecoveryDeferral.class::isInstance);
    }

    @Override
    public void close() {
        systemRuntime.detach(this);
        DurableRuntime.openOn(systemRuntime.system()).forEach(DurableRuntime::startUnlessDeferred);
    }
}
