package dev.troupe.workflow.registration;

import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.spi.VerifyExtension;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.replay.Call;
import dev.troupe.workflow.replay.Replay;
import dev.troupe.workflow.replay.Stop;
import dev.troupe.workflow.step.StepPlan;
import dev.troupe.workflow.step.Values;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks a stored run against this version of its workflow. It replays the method, and runs no step. */
record RunVerifier(Registration<?, ?> workflow) implements VerifyExtension {
    @Override
    public void events(String id, List<Object> events, Consumer<String> problems) {
        History history = historyOf(events);
        if (!check("input", workflow.inputs(), history.input(), problems)) {
            return;
        } else if (history.outcome() instanceof Outcome.Value(byte[] result)) {
            check("result", workflow.results(), result, problems);
        } else if (history.outcome() == null && workflow.method() != null) {
            replay(id, history, problems);
        }
    }

    @Override
    public void message(Object message, Consumer<String> problems) {
        if (message instanceof RunMessage.Start start) {
            check("input", workflow.inputs(), start.input(), problems);
        }
    }

    /** Whoever waits for a run's result skips its new fields. A parent does not, but lists that class itself. */
    @Override
    public Map<String, Codec<Object>> values() {
        Map<String, Codec<Object>> values = workflow.host().usedValues().byName();
        values.put("its input", workflow.inputs().codec());
        values.put("its result", workflow.results().codec().skippingNewFields());
        return values;
    }

    @Override
    public void discoverValues(String id, List<Object> events) {
        if (workflow.method() != null) {
            var _ = Replay.once(workflow.method(), id, historyOf(events));
        }
    }

    private static History historyOf(List<Object> events) {
        return History.of(events.stream().map(RunEvent.class::cast).toList());
    }

    private void replay(String id, History history, Consumer<String> problems) {
        Replay replay = Replay.once(Objects.requireNonNull(workflow.method()), id, history);
        if (replay.stop() instanceof Stop.Stuck(String reason, var _)) {
            problems.accept(reason);
            return;
        }
        Map<String, Set<Values<?>>> awaited = new HashMap<>();
        for (int index = 0; replay.call(index) != null; index++) {
            Entry entry = index < history.entries().size() ? history.entries().get(index) : null;
            byte[] result = entry == null ? null : entry.result();
            switch (replay.call(index)) { // the replay has not decoded the results of forks that are yet to be joined
                case Call.Work(StepPlan<?> step) ->
                    check("result of \"" + step.name() + "\"", step.results(), result, problems);
                case Call.Child child -> check("result of \"" + child.name() + "\"", child.results(), result, problems);
                case Call.Listen(String name, var _, Values<?> signals) ->
                    awaited.computeIfAbsent(name, _ -> new HashSet<>()).add(signals);
                case null, default -> {}
            }
        }
        awaited.forEach((name, types) -> {
            for (RunEvent.Signalled signal : history.signals().unread(name)) {
                if (types.stream()
                        .allMatch(type ->
                                type.misfit(signal.value(), workflow.host().references()) != null)) {
                    check("signal \"" + name + "\"", types.iterator().next(), signal.value(), problems);
                }
            }
        });
    }

    private boolean check(String what, Values<?> type, byte @Nullable [] value, Consumer<String> problems) {
        String misfit = type.misfit(value, workflow.host().references());
        if (misfit != null) {
            problems.accept("The recorded " + what + " no longer fits its class: " + misfit);
        }
        return misfit == null;
    }
}
