package dev.troupe.inspector.action;

import dev.troupe.core.spi.StoreGauge;
import dev.troupe.core.spi.StoreGauges;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.inspector.view.RequestRefusedException;
import dev.troupe.inspector.view.Views;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds an action by its name, has a filter's count confirmed, makes the changes and logs each one. */
public final class Actions {
    private static final Logger log = LoggerFactory.getLogger(Actions.class);
    private static final int MOST_FAILURES = 10;

    /** Takes the names of its fields, and what it would do. */
    record Action(List<String> fields, Function<ActionRequest, Plan> planner) {}

    /**
     * What came of a request.
     *
     * @param applied false if the matches were only counted
     * @param more whether further matches are left for another request
     * @param unchanged those for which there was nothing to do
     * @param failures it stops after ten
     */
    record Result(boolean applied, int matched, boolean more, int changed, int unchanged, List<String> failures) {}

    private final SystemRuntime systemRuntime;
    private final Views views;
    private final Map<String, Action> actions = new HashMap<>();

    /** Creates the actions of a system. */
    public Actions(SystemRuntime systemRuntime, Views views) {
        this.systemRuntime = systemRuntime;
        this.views = views;
        if (Views.isPresent("dev.troupe.durable.Durable")) {
            actions.putAll(new StoreActions(systemRuntime).byName());
        }
        if (Views.isPresent("dev.troupe.workflow.Workflows")) {
            actions.putAll(new WorkflowActions(systemRuntime.system()).byName());
        }
    }

    /** Runs an action, and blocks until it is done. The client is named in the log. */
    public Record run(String name, byte[] body, String client) {
        Action action = actions.get(name);
        if (action == null) {
            throw new RequestRefusedException(404, "There is no such action.");
        }
        ActionRequest request = ActionRequest.parse(body);
        request.allowOnly(action.fields());
        Plan plan = action.planner().apply(request);
        int matched = plan.items();
        if (plan.filtered() && !request.has("confirm")) {
            return new Result(false, matched, plan.more(), 0, 0, List.of());
        } else if (plan.filtered() && matched > request.number("confirm")) {
            throw new RequestRefusedException(
                    409, matched + " match now, which is more than you confirmed. Nothing was changed.");
        }
        try {
            return apply(plan, name + " from " + client);
        } finally {
            StoreGauges.of(systemRuntime).all().forEach(StoreGauge::expire);
        }
    }

    /** One at a time, so that an entity's redelivered messages keep their order. */
    private Result apply(Plan plan, String who) {
        int changed = 0;
        int unchanged = 0;
        var failures = new ArrayList<String>();
        for (Plan.Change change : plan.changes()) {
            try {
                int done = change.apply().getAsInt();
                String outcome = done == change.items() ? "done" : done == 0 ? "nothing to do" : "done for " + done;
                log.info("Action {} on {}: {}", who, change.target(), outcome);
                changed += done;
                unchanged += change.items() - done;
            } catch (RequestRefusedException refusal) {
                throw refusal;
            } catch (RuntimeException e) {
                log.warn("Action {} on {} failed", who, change.target(), e);
                failures.add(change.target() + ": " + describe(e));
                if (failures.size() == MOST_FAILURES) {
                    break;
                }
            }
        }
        return new Result(true, plan.items(), plan.more(), changed, unchanged, failures);
    }

    /** Troupe's own refusals say what to do, and quote nothing but the request. */
    private @Nullable String describe(RuntimeException failure) {
        return failure instanceof IllegalArgumentException || failure instanceof IllegalStateException
                ? failure.getMessage()
                : views.describe(failure);
    }
}
