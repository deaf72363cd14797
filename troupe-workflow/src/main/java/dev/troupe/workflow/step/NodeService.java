package dev.troupe.workflow.step;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.durable.spi.DurableExtension;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

/** Something of which each open store has one. It is attached to the system, so that no static table outlives that. */
public abstract class NodeService implements SystemExtension {
    private static final long MAX_CLOSE_NANOS = 1_000_000_000;

    private final DurableExtension node;

    /** Creates the service of a store. */
    protected NodeService(DurableExtension node) {
        this.node = node;
    }

    /** Returns its store. */
    public final DurableExtension node() {
        return node;
    }

    /** Gives the service's own asks a moment to end as the system closes, so that they do not become dead letters. */
    protected final void awaitAsks(BooleanSupplier ended) {
        var _ = node.mailContext().await("asks to end", MAX_CLOSE_NANOS, ended);
    }

    /** Returns a store's service of a class, and makes it on first use. The factory must not block. */
    protected static <S extends NodeService> S of(
            DurableExtension node, Class<S> type, Function<DurableExtension, S> factory) {
        SystemRuntime system = node.systemRuntime();
        synchronized (NodeService.class) {
            return all(system, type)
                    .filter(service -> service.node().equals(node))
                    .findAny()
                    .orElseGet(() -> {
                        all(system, type)
                                .filter(service -> service.node().isClosing())
                                .forEach(system::detach);
                        S service = factory.apply(node);
                        system.attach(service);
                        return service;
                    });
        }
    }

    /** Returns the services of a class whose store is open. */
    protected static <S extends NodeService> Stream<S> openOn(ActorSystem system, Class<S> type) {
        return all(SystemRuntime.of(system), type)
                .filter(service -> !service.node().isClosing());
    }

    private static <S> Stream<S> all(SystemRuntime system, Class<S> type) {
        return system.extensions().stream().filter(type::isInstance).map(type::cast);
    }
}
