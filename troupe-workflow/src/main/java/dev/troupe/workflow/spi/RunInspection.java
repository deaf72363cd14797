package dev.troupe.workflow.spi;

import dev.troupe.workflow.RunState;
import dev.troupe.workflow.Workflows;
import dev.troupe.workflow.registration.RunQueries;
import java.util.Map;

/** Reads about a workflow's runs that an operator needs. They block on the store, and wake no run. */
public final class RunInspection {
    private RunInspection() {}

    /** Counts the runs in a state, up to a limit. It reads no other state's rows. */
    public static long count(Workflows<?, ?> workflow, RunState state, long atMost) {
        return RunQueries.count(workflow, state, atMost);
    }

    /** Counts the runs that have a tag, up to a limit. */
    public static long count(Workflows<?, ?> workflow, String tag, String value, long atMost) {
        return RunQueries.count(workflow, tag, value, atMost);
    }

    /**
     * Returns the class of each signal that a run's method has asked for so far, by name. It replays the method, and runs
     * no step.
     */
    public static Map<String, Class<?>> signalTypes(Workflows<?, ?> workflow, String id) {
        return RunQueries.signalTypes(workflow, id);
    }
}
