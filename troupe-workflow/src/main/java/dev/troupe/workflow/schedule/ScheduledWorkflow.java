package dev.troupe.workflow.schedule;

import dev.troupe.workflow.Run;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.step.StepHost;
import java.time.Instant;
import java.util.function.Function;

/**
 * What a schedule needs of its workflow.
 *
 * @param starts runs the application's input function, and makes the request that starts the run of a time
 * @param runs gives a run's handle from its id
 */
public record ScheduledWorkflow(
        StepHost host, Function<Instant, RunMessage.Start> starts, Function<String, Run<?>> runs) {}
