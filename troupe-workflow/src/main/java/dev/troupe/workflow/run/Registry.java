package dev.troupe.workflow.run;

import dev.troupe.ActorSystem;
import dev.troupe.core.cell.Attachment;
import dev.troupe.core.cell.Stage;
import dev.troupe.workflow.Workflows;
import java.util.List;
import java.util.stream.Stream;

/** Finds a system's workflows. Each is attached to the system, so that no static table outlives it. */
public record Registry(Registration<?, ?> workflow) implements Attachment {
    /** Returns the workflows whose store is open. */
    public static List<Workflows<?, ?>> workflows(ActorSystem system) {
        return entries(Stage.of(system))
                .filter(entry -> !entry.workflow().isClosing())
                .<Workflows<?, ?>>map(Registry::workflow)
                .toList();
    }

    /** The close would otherwise wait for the methods that keep their places. */
    @Override
    public void afterActorsStop() {
        workflow.coroutines().forEach(Coroutine::end);
    }

    static void add(Stage stage, Registration<?, ?> workflow) {
        entries(stage).filter(entry -> entry.workflow().isClosing()).forEach(stage::detach);
        stage.attach(new Registry(workflow));
    }

    private static Stream<Registry> entries(Stage stage) {
        return stage.attachments().stream().filter(Registry.class::isInstance).map(Registry.class::cast);
    }
}
