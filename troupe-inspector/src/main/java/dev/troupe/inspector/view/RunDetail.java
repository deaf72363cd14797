package dev.troupe.inspector.view;

import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunStatus;
import dev.troupe.workflow.StepStatus;
import dev.troupe.workflow.Workflows;
import java.time.Instant;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One run. This class is loaded only if {@code troupe-workflow} is there.
 *
 * @param steps newest first
 */
record RunDetail(
        String workflow,
        String id,
        RunState state,
        long startedAt,
        @Nullable Long endedAt,
        @Nullable String failure,
        @Nullable String stuck,
        List<String> unreadSignals,
        String traceId,
        Paged<StepLine> steps) {
    private static final int STEPS = 300;

    /** The count is of the step's own attempts, and not its undo's. */
    record StepLine(
            String name,
            StepStatus.Kind kind,
            StepStatus.State state,
            String key,
            long startedAt,
            @Nullable Long endedAt,
            @Nullable Long dueAt,
            int attemptCount,
            List<AttemptLine> attempts,
            @Nullable String childWorkflow) {}

    record AttemptLine(
            boolean undo,
            long startedAt,
            @Nullable Long endedAt,
            @Nullable String error) {}

    static Optional<RunDetail> of(Workflows<?, ?> workflow, String id, long skippedSteps, ContentPolicy contents) {
        RunStatus run;
        try {
            run = workflow.get(id).status();
        } catch (NoSuchElementException | IllegalArgumentException unknownOrMalformed) {
            return Optional.empty();
        }
        return Optional.of(new RunDetail(
                run.workflow(),
                run.id(),
                run.state(),
                run.startedAt().toEpochMilli(),
                millis(run.endedAt()),
                run.failure()
                        .map(text -> text.startsWith("the step \"") ? contents.explained(text) : contents.failure(text))
                        .orElse(null),
                run.stuck().map(contents::explained).orElse(null),
                run.unreadSignals(),
                run.traceId(),
                Paged.of(run.steps().reversed(), skippedSteps, STEPS, step -> line(step, contents))));
    }

    private static StepLine line(StepStatus step, ContentPolicy contents) {
        return new StepLine(
                step.name(),
                step.kind(),
                step.state(),
                step.key(),
                step.startedAt().toEpochMilli(),
                millis(step.endedAt()),
                millis(step.dueAt()),
                step.attemptCount(),
                step.attempts().stream()
                        .map(each -> new AttemptLine(
                                each.undo(),
                                each.startedAt().toEpochMilli(),
                                millis(each.endedAt()),
                                each.error().map(contents::failure).orElse(null)))
                        .toList(),
                step.childWorkflow().orElse(null));
    }

    private static @Nullable Long millis(Optional<Instant> instant) {
        return instant.map(Instant::toEpochMilli).orElse(null);
    }
}
