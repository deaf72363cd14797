package dev.troupe.workflow.registration;

import dev.troupe.core.spi.StoreGauge;
import dev.troupe.core.spi.StoreGauges;
import dev.troupe.durable.Recorded;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.HostedType;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.Workflows;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunTag;
import dev.troupe.workflow.replay.Call;
import dev.troupe.workflow.replay.Replay;
import dev.troupe.workflow.step.Values;
import dev.troupe.workflow.table.RunTable;
import dev.troupe.workflow.table.TagTable;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The reads behind the gauges of open runs and behind {@code RunInspection}, which describes them. */
public final class RunQueries {
    private RunQueries() {}

    static void addGauges(Registration<?, ?> workflow) {
        DurableExtension node = workflow.host().node();
        HostedType host = node.hosts().stream()
                .filter(type -> type.name().equals(workflow.name()))
                .findFirst()
                .orElseThrow();
        for (RunState state : RunState.values()) {
            if (!state.isEnded()) {
                var id = new StoreGauge.Id(
                        StoreGauge.Kind.OPEN_RUNS, workflow.name(), state.name().toLowerCase(Locale.ROOT));
                var gauge =
                        new StoreGauge(id, () -> (double) count(workflow, state, Long.MAX_VALUE), host::ownsFirstShard);
                StoreGauges.of(node.systemRuntime()).add(gauge, node::isClosing);
            }
        }
    }

    /** Counts the runs in a state, up to a limit. */
    public static long count(Workflows<?, ?> workflow, RunState state, long atMost) {
        return RunTable.count(((Registration<?, ?>) workflow).reads(), workflow.name(), state, atMost);
    }

    /** Counts the runs that have a tag, up to a limit. */
    public static long count(Workflows<?, ?> workflow, String tag, String value, long atMost) {
        return TagTable.count(((Registration<?, ?>) workflow).reads(), workflow.name(), new RunTag(tag, value), atMost);
    }

    /** Replays a run, and returns the classes of the signals that its method has asked for. */
    public static Map<String, Class<?>> signalTypes(Workflows<?, ?> runs, String id) {
        var workflow = (Registration<?, ?>) runs;
        History history = History.of(workflow.runs().history(id, RunEvent.class, 0, Integer.MAX_VALUE).stream()
                .map(Recorded::event)
                .toList());
        var types = new HashMap<String, Class<?>>();
        if (history.exists() && history.outcome() == null && workflow.method() != null) {
            Replay replay = Replay.once(workflow.method(), id, history);
            for (int index = 0; replay.call(index) != null; index++) {
                if (replay.call(index) instanceof Call.Listen(String name, var _, Values<?> signals)) {
                    types.put(name, signals.type());
                }
            }
        }
        return types;
    }
}
