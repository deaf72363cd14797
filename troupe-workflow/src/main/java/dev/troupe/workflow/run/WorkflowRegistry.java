package dev.troupe.workflow.run;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.workflow.Workflows;
import java.util.List;
import java.util.stream.Stream;

/** Finds a system's workflows. Each is attached to the system, so that no static table outlives it. */
public record WorkflowRegistry(Registration<?, ?> workflow) implements SystemExtension {
    /** Returns the workflows whose store is open. */
    public static List<Workflows<?, ?>> workflows(ActorSystem system) {
        return entries(SystemRuntime.of(system))
                .filter(entry -> !entry.workflow().isClosing())
                .<Workflows<?, ?>>map(WorkflowRegistry::workflow)
                .toList();
    }

    /** The close would otherwise wait for the methods that keep their places. */
    @Override
    public void afterActorsStop() {
        workflow.coroutines().forEach(Coroutine::end);
    }

    static void add(SystemRuntime systemRuntime, Registration<?, ?> workflow) {
        entries(systemRuntime).filter(entry -> entry.workflow().isClosing()).forEach(systemRuntime::detach);
        systemRuntime.attach(new WorkflowRegistry(workflow));
    }

    private static Stream<WorkflowRegistry> entries(SystemRuntime systemRuntime) {
        return systemRuntime.extensions().stream()
                .filter(WorkflowRegistry.class::isInstance)
                .map(WorkflowRegistry.class::cast);
    }
}
