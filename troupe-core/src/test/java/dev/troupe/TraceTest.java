package dev.troupe;

import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Step.StashOnce;
import dev.troupe.fixture.WithSystem;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** G9: a trace id follows the work that a message causes, and nothing else. */
class TraceTest extends WithSystem {
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
    private static final String OTHER = "00000000000000000000000000000001";

    private final Pid<Step> a = spawn("a");
    private final Pid<Step> b = spawn("b");
    private final Step report = ctx -> events.add(ctx.traceId());

    private void traced(Step step) {
        system.traced(TRACE, () -> a.tell(step));
    }

    @Test
    void eachMessageFromOutsideStartsAW3cTrace() {
        IntStream.range(0, 1_000).forEach(_ -> a.tell(report));

        assertThat(events.next(1_000))
                .doesNotHaveDuplicates()
                .allMatch(id -> ((String) id).matches("(?!0{32})[0-9a-f]{32}"));
    }

    @Test
    void aTraceThatNobodyHasReadYetIsStillShared() {
        a.tell(_ -> {
            b.tell(report);
            b.tell(_ -> a.tell(report));
        });
        events.expect(events.next());
    }

    @ParameterizedTest
    @ValueSource(strings = {TRACE, "00-" + TRACE + "-00f067aa0ba902b7-01"})
    void theCallerMaySupplyAnIdOrAHeader(String supplied) {
        assertThat(system.<String>traced(supplied, () -> in(a, Context::traceId)))
                .isEqualTo(TRACE);
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(
            strings = {
                "",
                "abc",
                "00000000000000000000000000000000",
                TRACE + "0",
                "4bf92f3577b34da6a3ce929d0e0e473g",
                "+bf92f3577b34da6a3ce929d0e0e4736",
                "00-" + TRACE,
                "00-" + TRACE + "-0000000000000000-01",
                "00-" + TRACE + "-00f067aa0ba902b7-01-more",
                "ff-" + TRACE + "-00f067aa0ba902b7-01",
                "00-00000000000000000000000000000000-00f067aa0ba902b7-01"
            })
    void aMalformedTraceStartsANewOne(String supplied) {
        List<String> seen = system.traced(supplied, () -> List.of(in(a, Context::traceId), in(a, Context::traceId)));
        assertThat(seen.getFirst())
                .matches("[0-9a-f]{32}")
                .isNotIn(TRACE, "0".repeat(32))
                .isEqualTo(seen.getLast());
    }

    @Test
    void tracedNestsAndEndsAlsoOnAThrow() {
        system.traced(TRACE, () -> {
            assertThatIllegalStateException()
                    .isThrownBy(() -> system.traced(OTHER, (Runnable) () -> {
                        assertThat(system.traceId()).contains(OTHER);
                        throw new IllegalStateException();
                    }));
            assertThat(system.traceId()).contains(TRACE);
        });
        assertThat(system.traceId()).isEmpty();
    }

    @Test
    void tracedInsideATurnLeavesTheActorItsContextAndItsOwnTrace() {
        traced(ctx -> {
            system.traced(OTHER, () -> {
                ctx.cancel("still in the turn");
                b.tell(report);
            });
            b.tell(report);
        });
        events.expect(OTHER, TRACE);
    }

    @Test
    void itFollowsTellsAsksEntitiesPoolsAndTopics() {
        Pid<Step> entity = system.entities("e", _ -> Step.PROPS).get("1");
        Pid<Step> pool = system.pool("pool", Pool.broadcast(2, Step.PROPS));
        Topic<Step> topic = system.topic("topic", Step.class);
        topic.subscribe(b);

        traced(ctx -> {
            b.tell(report);
            events.add(b.<String>ask(reply -> asked -> reply.send(asked.traceId())));
            b.askAsync(_ -> report, NEVER);
            ctx.spawn(Step.PROPS).tell(report);
            entity.tell(report);
            pool.tell(report);
            topic.publish(report);
            events.add(system.traceId().orElseThrow());
        });

        assertThat(events.next(9)).containsOnly(TRACE);
    }

    @Test
    void aStashedMessageKeepsItsOwnTrace() {
        traced(new StashOnce(report));
        system.traced(OTHER, () -> a.tell(Context::unstashAll));
        events.expect(TRACE);
    }

    @Test
    void itFollowsAOneShotTimer() {
        traced(ctx -> ctx.after("key", SOON, report));
        a.tell(Step.NOTHING);
        events.expect(TRACE);
    }

    @Test
    void itFollowsPipedWorkWhatItSendsAndItsOutcome() {
        traced(ctx -> ctx.pipe(
                "key",
                () -> {
                    events.add(system.traceId().orElseThrow());
                    return a.tell(report) && b.tell(report);
                },
                (_, _) -> report));
        assertThat(events.next(4)).containsOnly(TRACE);
    }

    @Test
    void eachTickStartsANewTrace() {
        traced(ctx -> ctx.every("key", Duration.ofMillis(1), report));
        assertThat(events.next(3)).doesNotHaveDuplicates().doesNotContain(TRACE);
    }

    @Test
    void aTraceDoesNotStickToTheActorOrItsThread() {
        Gate gate = hold(a);
        traced(report);
        a.tell(report);

        gate.open();

        events.expect(TRACE);
        assertThat(events.next()).isNotEqualTo(TRACE);
    }

    @Test
    void aCrashKeepsTheTraceInItsDeadLetterAndItsLogLine() {
        var crash = new Crash();
        traced(crash);

        assertThat(deadLetter(crash, DeadLetter.Reason.CRASHED).traceId()).isEqualTo(TRACE);
        logs.await("a planned crash", TRACE);
    }
}
