package dev.troupe.workflow.step;

import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.workflow.history.Micros;
import dev.troupe.workflow.history.Publication;
import dev.troupe.workflow.history.RunMessage;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** What the runs of one workflow share on one node. Any thread may call it. */
public final class StepHost {
    private final String workflow;
    private final DurableExtension node;
    private final Function<String, DurablePid<RunMessage>> runs;
    private final RunLog log;
    private final StepLine line;
    private final StepResults stepResults = new StepResults(this);
    private final Map<String, Class<?>> publishedClasses = new ConcurrentHashMap<>(); // by stored name
    private final UsedValues usedValues = new UsedValues();

    /**
     * Creates a workflow's host.
     *
     * @param runs gives a run's address from its id
     */
    public StepHost(
            String workflow,
            DurableExtension node,
            int maxConcurrentSteps,
            Function<String, DurablePid<RunMessage>> runs) {
        this.workflow = workflow;
        this.node = node;
        this.runs = runs;
        log = new RunLog(workflow, node.mailContext().scheduler().timeouts());
        line = new StepLine(node.mailContext(), maxConcurrentSteps, runs, node::isClosing);
    }

    /** Returns the workflow's name. */
    public String workflow() {
        return workflow;
    }

    /** Returns a run's address. */
    public DurablePid<RunMessage> run(String id) {
        return runs.apply(id);
    }

    /** Returns the store's runtime. */
    public DurableExtension node() {
        return node;
    }

    /** Returns the system's threads, time and dead letters. */
    public MailContext mailContext() {
        return node.mailContext();
    }

    /** Returns how addresses are stored. */
    public References references() {
        return node.references();
    }

    /** Returns the log. */
    public RunLog log() {
        return log;
    }

    /** Returns the limit on concurrent attempts. */
    public StepLine line() {
        return line;
    }

    /** Returns what runs transactional steps. */
    public StepResults stepResults() {
        return stepResults;
    }

    /** Returns what the workflow's method has used on this node. */
    public UsedValues usedValues() {
        return usedValues;
    }

    /** Returns whether the store or its system is closing. */
    public boolean isClosing() {
        return node.isClosing();
    }

    /** Returns the time, in microseconds since the epoch. */
    public long now() {
        return Micros.of(mailContext().scheduler().clock().now());
    }

    /** Returns 32 random hex digits. */
    public String randomId() {
        return Trace.random(mailContext().scheduler().random()).id();
    }

    /** Encodes a value for a run's stream. Followers know its class only by its stored name, so no two may share one. */
    public Publication publication(Object value) {
        Values<Object> values = Values.ofValue(Objects.requireNonNull(value, "The value is null"));
        byte[] encoded = values.encode(value, references());
        String kind = values.codec().nameOf(value);
        Class<?> first = publishedClasses.computeIfAbsent(kind, _ -> values.type());
        if (first != values.type()) {
            throw Misuse.argument("The workflow " + workflow() + " publishes both " + first.getName() + " and "
                    + values.type().getName()
                    + ", which have the same stored name. Give one another with @StoredName.");
        }
        return new Publication(values.kindOf(value), encoded);
    }
}
