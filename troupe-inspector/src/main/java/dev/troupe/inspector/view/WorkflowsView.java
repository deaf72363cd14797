package dev.troupe.inspector.view;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.Workflows;
import dev.troupe.workflow.spi.RunInspection;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The runs of workflows, read from the store. This class is loaded only if {@code troupe-workflow} is there. */
final class WorkflowsView {
    private static final long REST_MILLIS = 2000;

    // As the store orders them, in which ids compare by code point.
    private static final Comparator<RunSummary> NEWEST_FIRST = Comparator.comparing(RunSummary::startedAt)
            .thenComparing(run -> run.id().codePoints().toArray(), Arrays::compare)
            .reversed();

    /** The run is the chosen one, or else the first listed. It is null if no workflow has such a run. */
    record View(
            List<String> workflows,
            String workflow,
            Counts counts,
            Paged<Line> runs,
            @Nullable RunDetail run,
            long restMillis) {}

    /**
     * Runs by state.
     *
     * @param limit where counting stopped, or null for a full count
     */
    record Counts(Map<RunState, Long> byState, @Nullable Long limit, long at) {}

    record Line(String id, RunState state, long startedAt) {}

    private record FullCount(String request, Counts counts) {}

    private final Map<String, FullCount> fullCounts = new ConcurrentHashMap<>();

    static List<String> names(SystemRuntime systemRuntime) {
        return Workflows.registered(systemRuntime.system()).stream()
                .map(Workflows::name)
                .toList();
    }

    View view(ViewContext context, RequestParameters query) {
        List<Workflows<?, ?>> all = Workflows.registered(context.systemRuntime.system());
        String name = query.get("workflow").isEmpty() && !all.isEmpty()
                ? all.getFirst().name()
                : query.get("workflow");
        Workflows<?, ?> workflow = StoredTypes.named(all, Workflows::name, "workflow", name);
        Counts counts = count(workflow, query.get("count"), context.now);
        Paged<Line> runs = (query.get("tag") + query.get("tagValue")).isEmpty()
                ? byState(workflow, counts, query)
                : byTag(workflow, query);
        String id = query.get("run").isEmpty() && !runs.items().isEmpty()
                ? runs.items().getFirst().id()
                : query.get("run");
        RunDetail run = Stream.concat(Stream.<Workflows<?, ?>>of(workflow), all.stream())
                .distinct()
                .flatMap(candidate -> Stream.of(id, id.strip())
                        .distinct()
                        .flatMap(each ->
                                RunDetail.of(candidate, each, query.number("steps"), context.contents).stream()))
                .findFirst()
                .orElse(null);
        return new View(names(context.systemRuntime), name, counts, runs, run, REST_MILLIS);
    }

    /** A full count reads every run, so it is made once for each new value of the parameter, and not at each refresh. */
    private Counts count(Workflows<?, ?> workflow, String fullCountRequest, Instant now) {
        if (fullCountRequest.isEmpty()) {
            var byState = new EnumMap<RunState, Long>(RunState.class);
            for (RunState state : RunState.values()) {
                byState.put(state, RunInspection.count(workflow, state, Paged.MOST_COUNTED));
            }
            return new Counts(byState, Paged.MOST_COUNTED, now.toEpochMilli());
        }
        return fullCounts
                .compute(
                        workflow.name(),
                        (_, known) -> known != null && known.request().compareTo(fullCountRequest) >= 0
                                ? known
                                : new FullCount(
                                        fullCountRequest, new Counts(workflow.count(), null, now.toEpochMilli())))
                .counts();
    }

    private static Paged<Line> byState(Workflows<?, ?> workflow, Counts counts, RequestParameters query) {
        List<RunState> states = query.choice("state", RunState.values());
        List<RunSummary> found = states.stream()
                .flatMap(state -> (query.get("after").isEmpty()
                                ? workflow.list(state, Paged.SIZE + 1)
                                : workflow.list(cursor(query, state), Paged.SIZE + 1))
                        .stream())
                .sorted(NEWEST_FIRST)
                .toList();
        List<Long> totals = states.stream()
                .map(state -> counts.byState().getOrDefault(state, 0L))
                .toList();
        return page(
                found,
                totals.stream().mapToLong(Long::longValue).sum(),
                counts.limit() != null && totals.contains(counts.limit()));
    }

    private static Paged<Line> byTag(Workflows<?, ?> workflow, RequestParameters query) {
        if (!query.get("state").isEmpty()) {
            throw new RequestRefusedException(400, "Give either a state or a tag as the filter.");
        }
        TagFilter tag = TagFilter.of(query.get("tag"), query.get("tagValue"));
        long total = RunInspection.count(workflow, tag.name(), tag.value(), Paged.MOST_COUNTED);
        List<RunSummary> found = total == 0
                ? List.of()
                : query.get("after").isEmpty()
                        ? workflow.find(tag.name(), tag.value(), Paged.SIZE + 1)
                        : workflow.find(tag.name(), tag.value(), cursor(query, RunState.RUNNING), Paged.SIZE + 1);
        return page(found, total, total == Paged.MOST_COUNTED);
    }

    private static RunSummary cursor(RequestParameters query, RunState state) {
        Instant startedAt = Instant.EPOCH.plus(query.number("after"), ChronoUnit.MICROS);
        return new RunSummary(query.cursorText("after"), state, startedAt, startedAt);
    }

    private static Paged<Line> page(List<RunSummary> found, long total, boolean atLeast) {
        return new Paged<>(
                found.stream()
                        .limit(Paged.SIZE)
                        .map(run ->
                                new Line(run.id(), run.state(), run.startedAt().toEpochMilli()))
                        .toList(),
                total,
                atLeast,
                Paged.next(found, run -> ChronoUnit.MICROS.between(Instant.EPOCH, run.startedAt()) + ":" + run.id()));
    }
}
