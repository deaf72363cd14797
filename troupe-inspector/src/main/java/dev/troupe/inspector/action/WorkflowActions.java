package dev.troupe.inspector.action;

import static dev.troupe.core.spi.log.Paths.quote;

import dev.troupe.ActorSystem;
import dev.troupe.durable.codec.Declared;
import dev.troupe.inspector.action.Actions.Action;
import dev.troupe.inspector.view.RequestParameters;
import dev.troupe.inspector.view.RequestRefusedException;
import dev.troupe.inspector.view.StoredTypes;
import dev.troupe.inspector.view.TagFilter;
import dev.troupe.workflow.Run;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.Schedule;
import dev.troupe.workflow.Workflows;
import dev.troupe.workflow.spi.RunInspection;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The actions on runs and schedules. This class is loaded only if {@code troupe-workflow} is there. */
record WorkflowActions(ActorSystem system) {
    private static final List<String> RUNS = List.of("workflow", "id", "all", "state", "tag", "tagValue", "confirm");
    private static final List<RunState> RETRIABLE = List.of(RunState.STUCK);
    private static final List<RunState> CANCELLABLE = List.of(RunState.RUNNING, RunState.WAITING, RunState.STUCK);

    Map<String, Action> byName() {
        return Map.of(
                "runs/retry", new Action(RUNS, request -> runs(request, RETRIABLE, Run::retry)),
                "runs/cancel", new Action(RUNS, request -> runs(request, CANCELLABLE, Run::cancel)),
                "runs/delete", new Action(List.of("workflow", "id"), this::delete),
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

    /** Plans a change to the run with the request's id. That there is no such run shows only when nothing changes. */
    private Plan one(ActionRequest request, String part, Predicate<Run<?>> change) {
        Workflows<?, ?> workflow = workflow(request);
        String id = request.text("id");
        return Plan.of(part + target(workflow, id), () -> {
            if (change.test(workflow.get(id))) {
                return true;
            }
            requireRun(workflow, id);
            return false;
        });
    }

    private static RunState requireRun(Workflows<?, ?> workflow, String id) {
        try {
            return workflow.get(id).status().state();
        } catch (NoSuchElementException _) {
            throw new RequestRefusedException(404, "There is no " + target(workflow, id) + ".");
        }
    }

    private Plan delete(ActionRequest request) {
        return one(request, "", run -> {
            if (run.delete()) {
                return true;
            }
            RunState state = requireRun(workflow(request), run.id());
            throw new RequestRefusedException(
                    409, "Only a run that has ended can be deleted, and this one is " + state + ".");
        });
    }

    /** A filter matches only the runs in states that the change applies to, so that repeating it reaches them all. */
    private Plan runs(ActionRequest request, List<RunState> states, Predicate<Run<?>> change) {
        if (!request.isForAll("state", "tag", "tagValue", "confirm")) {
            return one(request, "", change);
        }
        Workflows<?, ?> workflow = workflow(request);
        return Plan.<RunSummary>ofAll(
                pagesOf(workflow, request, states),
                run -> states.contains(run.state()),
                run -> target(workflow, run.id()),
                run -> change.test(workflow.get(run.id())));
    }

    private static Function<@Nullable RunSummary, List<RunSummary>> pagesOf(
            Workflows<?, ?> workflow, ActionRequest request, List<RunState> states) {
        if ((request.has("tag") || request.has("tagValue")) == request.has("state")) {
            throw ActionRequest.bad("Give either a state or a tag as the filter.");
        } else if (request.has("state")) {
            RunState state = RequestParameters.constant("state", request.text("state"), states);
            return last -> last == null ? workflow.list(state, Plan.PAGE) : workflow.list(last, Plan.PAGE);
        }
        TagFilter tag = TagFilter.of(request.text("tag"), request.has("tagValue") ? request.text("tagValue") : "");
        return last -> last == null
                ? workflow.find(tag.name(), tag.value(), Plan.PAGE)
                : workflow.find(tag.name(), tag.value(), last, Plan.PAGE);
    }

    private Plan skipUndo(ActionRequest request) {
        String step = request.text("step");
        return one(request, "step " + quote(step) + " of ", run -> run.skipUndo(step));
    }

    private Plan signal(ActionRequest request) {
        Workflows<?, ?> workflow = workflow(request);
        String id = request.text("id");
        String name = request.text("name");
        Map<String, Class<?>> types = RunInspection.signalTypes(workflow, id);
        Class<?> type = types.get(name);
        if (type == null) {
            requireRun(workflow, id);
            throw new RequestRefusedException(
                    409,
                    "That run is not open, or has not asked for the signal " + quote(name)
                            + ", so its record is not known. It has asked for " + new TreeSet<>(types.keySet()) + ".");
        }
        Object value = JsonBinder.bind(request.fields().get("value"), Declared.of(type), "value");
        return one(request, "signal " + quote(name) + " to ", run -> run.signal(name, value));
    }

    private Action schedule(Consumer<Schedule> change) {
        return new Action(List.of("name"), request -> {
            Schedule schedule =
                    StoredTypes.named(Schedule.registered(system), Schedule::name, "schedule", request.text("name"));
            return Plan.always("schedule " + quote(schedule.name()), () -> change.accept(schedule));
        });
    }
}
