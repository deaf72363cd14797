package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A release is checked against the stored runs before it is deployed (W3, D6). */
class VerifyTest extends WorkflowTestBase {
    record Price(long cents) {}

    private int releases;

    private Workflow<String, String> method(String step, Class<?> joined, Class<?> forked, Class<?> signal) {
        return (flow, input) -> {
            if (!input.equals("ended")) {
                flow.run(giving(step, joined));
                flow.fork(giving("forked", forked));
                flow.awaitSignal("note", signal, Duration.ZERO);
                flow.sleep("nap", DAYS);
            }
            return input;
        };
    }

    private <R> Step<R> giving(String name, Class<R> result) {
        return Step.of(name, result, _ -> {
            effects.add(name);
            return result.cast(name);
        });
    }

    @BeforeEach
    void storeRuns() {
        Workflows<String, String> flows = register(method("a", String.class, String.class, String.class));
        flows.start("ended", "ended");
        Run<String> open = flows.start("open", "");
        await().until(() ->
                steps(open).equals(List.of("a COMPLETED", "forked COMPLETED", "note TIMED_OUT", "nap WAITING")));
        open.signal("note", "unread");
    }

    private <I, O> List<String> verify(Class<I> input, Class<O> result, Workflow<I, O> method) {
        try (var release = ActorSystem.create("release")) {
            Durable scratch = Durable.open(release, Store.sqlite(directory.resolve(releases++ + ".db")));
            return Durable.verify(
                    store(),
                    Workflows.register(scratch, "flow", input, result, method).type());
        }
    }

    private List<String> verify(Workflow<String, String> method) {
        return verify(String.class, String.class, method);
    }

    @Test
    void eachValueThatNoLongerFitsAndEachMismatchIsNamedAndNoStepRuns() {
        Class<String> text = String.class;

        assertThat(verify(method("a", text, text, text))).isEmpty();
        assertThat(verify(method("b", text, text, text)))
                .singleElement()
                .asString()
                .contains("/flow/open", "call 1");
        assertThat(verify(method("a", Price.class, text, text)))
                .singleElement()
                .asString()
                .contains("\"a\"", "Price");
        assertThat(verify(method("a", text, Price.class, text)))
                .singleElement()
                .asString()
                .contains("\"forked\"", "Price");
        assertThat(verify(method("a", text, text, Price.class)))
                .singleElement()
                .asString()
                .contains("signal \"note\"", "Price");
        assertThat(verify(Price.class, text, (_, _) -> "")).hasSize(2).allMatch(problem -> problem.contains("input"));
        assertThat(verify(text, Price.class, (_, _) -> null).getFirst()).contains("/flow/ended", "result", "Price");
        assertThat(effects).containsExactly("a", "forked");
    }
}
