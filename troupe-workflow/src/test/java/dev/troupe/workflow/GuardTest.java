package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** W3: a run never changes sides at a guard, whichever release it meets. */
class GuardTest extends WorkflowTestBase {
    /** The releases of one change, in order. */
    enum Release {
        BEFORE,
        GUARDED,
        RETIRED,
        AFTER
    }

    private Workflows<String, String> deploy(Release release) {
        restart();
        return register((flow, _) -> {
            boolean discount = release == Release.GUARDED ? flow.changed("discount") : release != Release.BEFORE;
            if (release == Release.RETIRED) {
                flow.retired("discount");
            }
            int price = discount ? 400 : 500;
            flow.run(Step.of("charge", _ -> effects.add("charge " + price))
                    .undo((_, _) -> effects.add("refund " + price)));
            return flow.awaitSignal("go", String.class, DAYS).orElseThrow();
        });
    }

    private Run<String> cancelUnder(Release first, Release second) {
        awaitWaitingAt(deploy(first).start("run", ""), "go");
        Run<String> run = deploy(second).get("run");
        assertThat(run.cancel()).isTrue();
        return run;
    }

    @ParameterizedTest
    @CsvSource({"BEFORE, GUARDED, 500", "GUARDED, RETIRED, 400", "RETIRED, GUARDED, 400", "RETIRED, AFTER, 400"})
    void aRunKeepsItsBranch(Release first, Release second, int price) {
        assertThat(failureOf(cancelUnder(first, second)).isCancelled()).isTrue();
        assertThat(effects).containsExactly("charge " + price, "refund " + price);
    }

    @ParameterizedTest
    @CsvSource({"GUARDED, BEFORE", "GUARDED, AFTER", "BEFORE, RETIRED"})
    void aRunIsStuckUnderCodeThatCannotTellItsBranch(Release first, Release second) {
        Run<String> run = cancelUnder(first, second);

        awaitState(run, RunState.STUCK);
        assertThat(run.status().stuck().orElseThrow()).contains("\"discount\"", "flow.changed");
        assertThat(effects).hasSize(1);
    }

    @Test
    void guardsSideBySideMayBeAskedInAnyOrder() {
        awaitWaitingAt(start((flow, _) -> flow.changed("a") + " " + flow.changed("b") + go(flow)), "go");
        restart();
        Run<String> run = register(
                        (flow, _) -> flow.changed("b") + " " + flow.changed("c") + " " + flow.changed("a") + go(flow))
                .get("run");

        run.signal("go", "!");

        assertThat(run.result(PATIENCE)).isEqualTo("true false true!");
    }

    private static String go(WorkflowContext flow) {
        return flow.awaitSignal("go", String.class, DAYS).orElseThrow();
    }
}
