package dev.troupe.benchmarks.workflow;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.time.Duration;

/** Troupe, with its defaults. */
final class TroupeChain implements Chain {
    private final ActorSystem system = ActorSystem.create("bench");
    private final Workflows<Integer, Integer> chains;

    TroupeChain(Store store) {
        chains = Workflows.register(
                Durable.open(system, store), "chain", Integer.class, Integer.class, (flow, steps) -> {
                    Link link = Link.FIRST;
                    for (int i = 0; i < steps; i++) {
                        Link last = link;
                        link = flow.run(Step.of("step-" + i, Link.class, _ -> last.next()));
                    }
                    return link.number();
                });
    }

    @Override
    public int run(String id, int steps) {
        return chains.start(id, steps).result(Duration.ofMinutes(1));
    }

    @Override
    public void close() {
        system.close();
    }
}
