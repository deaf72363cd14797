package dev.troupe.workflow.registration;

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
                .filter(entry -> !entry.workflow().host().isClosing())
                .<Workflows<?, ?>>map(WorkflowRegistry::workflow)
                .toList();
    }

    /** The system would otherwise wait for the threads of paused methods when it closes. */
    @Override
    public void afterActorsStop() {
        workflow.releaseThreads();
    }

    static void add(SystemRuntime systemRuntime, Registration<?, ?> workflow) {
        entries(systemRuntime)
                .filter(entry -> entry.workflow().host().isClosing())
                .forEach(systemRuntime::detach);
        systemRuntime.attach(new WorkflowRegistry(workflow));
        RunQueries.addGauges(workflow);
    }

    private static Stream<WorkflowRegistry> entries(SystemRuntime systemRuntime) {
        return systemRuntime.extensions().stream()
                .filter(WorkflowRegistry.class::isInstance)
                .map(WorkflowRegistry.class::cast);
    }
}
