package dev.troupe.benchmarks.workflow;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.workflow.Fork;
import dev.troupe.workflow.Run;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.WorkflowContext;
import dev.troupe.workflow.Workflows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Troupe, with its defaults. */
final class TroupeChain implements Chain {
    /** What a run does so many times. */
    enum Shape {
        STEPS,
        /** Of a millisecond. */
        SLEEPS,
        /** Each is sent when the last has been stored. */
        SIGNALS,
        FORKS,
        CHILDREN,
        CHILDREN_IN_TURN
    }

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final ActorSystem system = ActorSystem.create("bench");
    private final Shape shape;
    private final Workflows<Link, Link> children;
    private final Workflows<Integer, Integer> chains;

    TroupeChain(Store store, Shape shape) {
        this.shape = shape;
        var durable = Durable.open(system, store);
        children = Workflows.register(durable, "child", Link.class, Link.class, (_, link) -> link.next());
        chains = Workflows.register(durable, "chain", Integer.class, Integer.class, this::method);
    }

    private int method(WorkflowContext flow, int count) {
        Link link = Link.FIRST;
        List<Fork<Link>> forks = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Link last = link;
            String name = "step-" + i;
            switch (shape) {
                case STEPS -> link = flow.run(Step.of(name, Link.class, _ -> last.next()));
                case SLEEPS -> {
                    flow.sleep(name, Duration.ofMillis(1));
                    link = last.next();
                }
                case SIGNALS ->
                    link = flow.awaitSignal("link", Link.class, PATIENCE)
                            .orElseThrow()
                            .next();
                case FORKS -> forks.add(flow.fork(Step.of(name, Link.class, _ -> last.next())));
                case CHILDREN -> forks.add(flow.child(name, children, last));
                case CHILDREN_IN_TURN -> link = flow.child(name, children, last).join();
            }
        }
        int number = link.number();
        for (Fork<Link> fork : forks) {
            number += fork.join().number();
        }
        return number;
    }

    @Override
    public int run(String id, int steps) {
        Run<Integer> run = chains.start(id, steps);
        for (Link link = Link.FIRST; shape == Shape.SIGNALS && link.number() < steps; link = link.next()) {
            run.signal("link", link);
        }
        return run.result(PATIENCE);
    }

    @Override
    public void close() {
        system.close();
    }
}
