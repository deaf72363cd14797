package dev.troupe.inspector.action;

import static dev.troupe.core.spi.log.Paths.quote;

import dev.troupe.ActorSystem;
import dev.troupe.inspector.action.Actions.Action;
import dev.troupe.inspector.view.RequestRefusedException;
import dev.troupe.inspector.view.StoredTypes;
import dev.troupe.workflow.Run;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.Schedule;
import dev.troupe.workflow.Workflows;
import dev.troupe.workflow.spi.RunInspection;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The actions on runs and schedules. This class is loaded only if {@code troupe-workflow} is there. */
record WorkflowActions(ActorSystem system) {
    private static final List<String> RUNS = List.of("workflow", "id", "all", "state", "tag", "confirm");

    Map<String, Action> byName() {
        return Map.of(
                "runs/retry", new Action(RUNS, request -> runs(request, Run::retry)),
                "runs/cancel", new Action(RUNS, request -> runs(request, Run::cancel)),
                "runs/delete", new Action(List.of("workflow", "id"), request -> runs(request, Run::delete)),
                "runs/skip-undo", new Action(List.of("workflow", "id", "step"), this::skipUndo),
                "runs/signal", new Action(List.of("workflow", "id", "name", "value"), this::signal),
                "schedules/pause", schedule(Schedule::pause),
                "schedules/resume", schedule(Schedule::resume),
                "schedules/trigger", schedule(Schedule::trigger));
    }

    private Workflows<?, ?> workflow(ActionRequest request) {
        return StoredTypes.named(Workflows.registered(system), Workflows::name, "workflow", request.text("workflow"));
    }

    private static String target(Workflows<?, ?> workflow, String id) {
        return "run " + quote(id) + " of " + workflow.name();
    }

    private Plan runs(ActionRequest request, Predicate<Run<?>> change) {
        Workflows<?, ?> workflow = workflow(request);
        if (!request.isForAll()) {
            String id = request.text("id");
            return Plan.of(target(workflow, id), () -> change.test(workflow.get(id)));
        }
        return Plan.<RunSummary>ofAll(
                pagesOf(workflow, request),
                run -> target(workflow, run.id()),
                run -> !run.state().isEnded() && change.test(workflow.get(run.id())));
    }

    private static Function<@Nullable RunSummary, List<RunSummary>> pagesOf(
            Workflows<?, ?> workflow, ActionRequest request) {
        if (request.has("tag") == request.has("state")) {
            throw ActionRequest.bad("Give either a state or a tag as the filter.");
        } else if (request.has("state")) {
            RunState state = Arrays.stream(RunState.values())
                    .filter(each -> each.name().equalsIgnoreCase(request.text("state")))
                    .findFirst()
                    .orElseThrow(
                            () -> ActionRequest.bad("The field state must be one of " + List.of(RunState.values())));
            return last -> last == null ? workflow.list(state, Plan.PAGE) : workflow.list(last, Plan.PAGE);
        }
        String[] tag = request.text("tag").strip().split("=", 2);
        if (tag.length < 2) {
            throw ActionRequest.bad("The field tag must be written as name=value.");
        }
        return last -> last == null
                ? workflow.find(tag[0], tag[1], Plan.PAGE)
                : workflow.find(tag[0], tag[1], last, Plan.PAGE);
    }

    private Plan skipUndo(ActionRequest request) {
        Workflows<?, ?> workflow = workflow(request);
        String id = request.text("id");
        String step = request.text("step");
        return Plan.of(
                "step " + quote(step) + " of " + target(workflow, id),
                () -> workflow.get(id).skipUndo(step));
    }

    private Plan signal(ActionRequest request) {
        Workflows<?, ?> workflow = workflow(request);
        String id = request.text("id");
        String name = request.text("name");
        Map<String, Class<?>> types = RunInspection.signalTypes(workflow, id);
        Class<?> type = types.get(name);
        if (type == null) {
            throw new RequestRefusedException(
                    409,
                    "That run is not open, or has not asked for the signal " + quote(name)
                            + ", so its record is not known. It has asked for " + new TreeSet<>(types.keySet()) + ".");
        }
        Object value = JsonBinder.bind(request.fields().get("value"), type, "value");
        return Plan.of(
                "signal " + quote(name) + " to " + target(workflow, id),
                () -> workflow.get(id).signal(name, value));
    }

    private Action schedule(Consumer<Schedule> change) {
        return new Action(List.of("name"), request -> {
            Schedule schedule =
                    StoredTypes.named(Schedule.registered(system), Schedule::name, "schedule", request.text("name"));
            return Plan.always("schedule " + quote(schedule.name()), () -> change.accept(schedule));
        });
    }
}
