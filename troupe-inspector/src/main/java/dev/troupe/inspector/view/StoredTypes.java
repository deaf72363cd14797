package dev.troupe.inspector.view;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.durable.Projection;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.HostedType;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** Finds what the stores of a system hold. This class is loaded only if {@code troupe-durable} is there. */
public final class StoredTypes {
    private StoredTypes() {}

    static boolean areIn(SystemRuntime systemRuntime) {
        return !DurableExtension.openOn(systemRuntime.system()).isEmpty();
    }

    static boolean areReady(SystemRuntime systemRuntime) {
        return DurableExtension.openOn(systemRuntime.system()).stream()
                .allMatch(store -> store.durable().isReady());
    }

    /** Returns the durable types and workflows that run on this node, by name. */
    public static List<HostedType> all(SystemRuntime systemRuntime) {
        return DurableExtension.openOn(systemRuntime.system()).stream()
                .flatMap(store -> store.hosts().stream())
                .sorted(Comparator.comparing(HostedType::name))
                .toList();
    }

    /** Returns the projections that are registered on this node. */
    public static List<Projection> projections(SystemRuntime systemRuntime) {
        return DurableExtension.openOn(systemRuntime.system()).stream()
                .flatMap(store -> store.projections().stream())
                .toList();
    }

    /** Returns the candidate with a name, or refuses the request with 404. */
    public static <T> T named(List<T> candidates, Function<T, String> nameOf, String what, String name) {
        return candidates.stream()
                .filter(candidate -> nameOf.apply(candidate).equals(name))
                .findFirst()
                .orElseThrow(() ->
                        new RequestRefusedException(404, "This node has no " + what + " " + Paths.quote(name) + "."));
    }

    static String path(String type, String id) {
        return "/user/" + type + "/" + Paths.segment(id);
    }
}
