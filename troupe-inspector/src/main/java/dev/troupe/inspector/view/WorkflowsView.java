package dev.troupe.inspector.view;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.inspector.watch.Pacing;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunStatus;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.StepStatus;
import dev.troupe.workflow.Workflows;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The runs of workflows, read from the store. This class is loaded only if {@code troupe-workflow} is there. */
final class WorkflowsView {
    private static final int RUNS = 40;
    private static final int STEPS = 300;

    /** The run is the chosen one, or else the first listed. It is null if there is no such run. */
    record View(
            List<String> workflows,
            @Nullable String workflow,
            Map<RunState, Long> counts,
            List<Row> runs,
            @Nullable Detail run) {}

    record Row(String id, RunState state, long startedAt) {}

    /** It has the last of the steps, and says how many {@code earlier} ones it leaves out. */
    record Detail(
            String id,
            RunState state,
            long startedAt,
            @Nullable Long endedAt,
            @Nullable String failure,
            @Nullable String stuck,
            List<String> unreadSignals,
            String traceId,
            int earlier,
            List<Step> steps) {}

    record Step(
            String name,
            StepStatus.Kind kind,
            StepStatus.State state,
            String key,
            long startedAt,
            @Nullable Long endedAt,
            @Nullable Long dueAt,
            int attemptCount,
            List<Attempt> attempts,
            @Nullable String childWorkflow) {}

    record Attempt(
            boolean undo,
            long startedAt,
            @Nullable Long endedAt,
            @Nullable String error) {}

    private record Counts(Map<RunState, Long> byState, long staleAtNanos) {}

    private final Map<String, Counts> counts = new ConcurrentHashMap<>();

    static boolean areIn(SystemRuntime systemRuntime) {
        return !Workflows.registered(systemRuntime.system()).isEmpty();
    }

    View view(ViewContext context, RequestParameters query) {
        List<Workflows<?, ?>> all = Workflows.registered(context.systemRuntime.system());
        List<String> names = all.stream().map(Workflows::name).toList();
        int chosen = query.get("workflow").isEmpty() && !all.isEmpty() ? 0 : names.indexOf(query.get("workflow"));
        if (chosen < 0) {
            return new View(names, null, Map.of(), List.of(), null);
        }
        Workflows<?, ?> workflow = all.get(chosen);
        String wanted = query.get("state");
        List<Row> runs = Arrays.stream(RunState.values())
                .filter(state -> wanted.isEmpty() || state.name().equals(wanted))
                .flatMap(state -> workflow.list(state, RUNS).stream())
                .sorted(Comparator.comparing(RunSummary::startedAt).reversed())
                .map(run -> new Row(run.id(), run.state(), run.startedAt().toEpochMilli()))
                .limit(RUNS)
                .toList();
        String id =
                query.get("run").isEmpty() && !runs.isEmpty() ? runs.getFirst().id() : query.get("run");
        return new View(names, workflow.name(), count(workflow), runs, detail(workflow, id, context.contents));
    }

    /** Counting reads every run, so the longer it takes the less often it is done. */
    private Map<RunState, Long> count(Workflows<?, ?> workflow) {
        long start = System.nanoTime();
        Counts known = counts.get(workflow.name());
        if (known == null || start - known.staleAtNanos() >= 0) {
            known = new Counts(workflow.count(), start + Pacing.restAfter(System.nanoTime() - start));
            counts.put(workflow.name(), known);
        }
        return known.byState();
    }

    private static @Nullable Detail detail(Workflows<?, ?> workflow, String id, ContentPolicy contents) {
        RunStatus run;
        try {
            run = workflow.get(id).status();
        } catch (NoSuchElementException | IllegalArgumentException unknownOrMalformed) {
            return null;
        }
        int earlier = Math.max(0, run.steps().size() - STEPS);
        return new Detail(
                run.id(),
                run.state(),
                run.startedAt().toEpochMilli(),
                millis(run.endedAt()),
                run.failure().map(contents::failure).orElse(null),
                run.stuck().map(contents::failure).orElse(null),
                run.unreadSignals(),
                run.traceId(),
                earlier,
                run.steps().stream()
                        .skip(earlier)
                        .map(step -> step(step, contents))
                        .toList());
    }

    private static Step step(StepStatus step, ContentPolicy contents) {
        return new Step(
                step.name(),
                step.kind(),
                step.state(),
                step.key(),
                step.startedAt().toEpochMilli(),
                millis(step.endedAt()),
                millis(step.dueAt()),
                step.attemptCount(),
                step.attempts().stream()
                        .map(each -> new Attempt(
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
