package dev.troupe.workflow.run;

import dev.troupe.durable.spi.VerifyExtension;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks a stored run against this version of its workflow. It replays the method, and runs no step. */
record RunAudit(Registration<?, ?> workflow) implements VerifyExtension {
    @Override
    public void events(String id, List<Object> events, Consumer<String> problems) {
        var history = new History();
        events.forEach(event -> history.apply((RunEvent) event));
        if (!check("input", workflow.inputs(), history.start().input(), problems)) {
            return;
        } else if (history.outcome() instanceof Outcome.Value(byte[] result)) {
            check("result", workflow.results(), result, problems);
        } else if (history.outcome() == null && workflow.hasMethod()) {
            replay(id, history, problems);
        }
    }

    @Override
    public void message(Object message, Consumer<String> problems) {
        if (message instanceof RunMessage.Start start) {
            check("input", workflow.inputs(), start.input(), problems);
        }
    }

    private void replay(String id, History history, Consumer<String> problems) {
        Replay pass = Replay.once(workflow, id, history);
        if (pass.stop() instanceof Replay.Diverged(String reason)) {
            problems.accept(reason);
            return;
        }
        Map<String, Set<Values<?>>> awaited = new HashMap<>();
        for (int index = 0; pass.call(index) != null; index++) {
            Entry entry = index < history.entries().size() ? history.entries().get(index) : null;
            byte[] result = entry == null ? null : entry.result();
            switch (pass.call(index)) { // the replay has not decoded the results of forks that are yet to be joined
                case StepPlan<?> step -> check("result of \"" + step.name() + "\"", step.results(), result, problems);
                case Call.Child child -> check("result of \"" + child.name() + "\"", child.results(), result, problems);
                case Call.Pause(String name, var _, Values<?> signals)
                when signals != null ->
                    awaited.computeIfAbsent(name, _ -> new HashSet<>()).add(signals);
                case null, default -> {}
            }
        }
        awaited.forEach((name, types) -> {
            for (RunEvent.Signalled signal : history.signals().unread(name)) {
                if (types.stream().allMatch(type -> type.misfit(signal.value(), workflow.references()) != null)) {
                    check("signal \"" + name + "\"", types.iterator().next(), signal.value(), problems);
                }
            }
        });
    }

    private boolean check(String what, Values<?> type, byte @Nullable [] value, Consumer<String> problems) {
        String misfit = type.misfit(value, workflow.references());
        if (misfit != null) {
            problems.accept("The recorded " + what + " no longer fits its class: " + misfit);
        }
        return misfit == null;
    }
}
