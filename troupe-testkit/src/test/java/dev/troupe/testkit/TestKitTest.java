package dev.troupe.testkit;

import static dev.troupe.testkit.Actors.SECOND;
import static dev.troupe.testkit.Actors.STEPS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Actor;
import dev.troupe.ActorSystem;
import dev.troupe.Context;
import dev.troupe.DeadLetter;
import dev.troupe.Decision;
import dev.troupe.Pid;
import dev.troupe.testkit.Actors.Crash;
import dev.troupe.testkit.Actors.Ping;
import dev.troupe.testkit.Actors.Step;
import dev.troupe.testkit.Actors.Tell;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TestKitTest {
    @ActorTest
    void aProbeKeepsItsMailInOrder(Probe<Object> probe) {
        List.of("a", 1, 2L, "b", "c").forEach(probe.pid()::tell);

        probe.expect("a");
        assertThat(probe.expectType(Integer.class)).isOne();
        assertThat(probe.next()).isEqualTo(2L);
        assertThat(probe.next(2)).containsExactly("b", "c");
        probe.expectNothing();
    }

    @ActorTest
    void aProbeSaysWhatItExpectedAndWhatCame(TestKit kit) {
        Probe<Object> probe = kit.probe("orders");
        assertThatThrownBy(() -> probe.next(Duration.ofMillis(1)))
                .hasMessage("/user/orders expected a message, but got nothing within PT0.001S");

        List.of("a", "b", "c").forEach(probe.pid()::tell);

        assertThatThrownBy(() -> probe.expect("x")).hasMessage("/user/orders expected x, but got a");
        assertThatThrownBy(() -> probe.expectType(Long.class)).hasMessageEndingWith("java.lang.Long, but got b");
        assertThatThrownBy(probe::expectNothing).hasMessage("/user/orders expected nothing, but got c");
    }

    @ActorTest
    void aProbeStandsInForAnActorThatIsAsked(ActorSystem system, Probe<Ping> service, Probe<String> result) {
        system.spawn(STEPS).tell(_ -> result.pid().tell(service.pid().ask(Ping::new)));
        Ping request = service.next();
        result.expectNothing();

        request.reply().send("stubbed");

        result.expect("stubbed");
    }

    @ActorTest
    void expectNothingWaitsForMailThatIsManyHopsAndPipesAway(ActorSystem system, Probe<String> probe) {
        List<Pid<Step>> pair = List.of(system.spawn(STEPS), system.spawn(STEPS));
        for (int round = 0; round < 50; round++) {
            Step step = new Tell<>(probe, "late");
            for (int hop = 0; hop < 30; hop++) {
                Step then = step;
                Pid<Step> next = pair.get(hop % 2);
                step = switch (hop % 3) {
                    case 0 -> _ -> next.tell(then);
                    case 1 -> ctx -> ctx.pipe("hop", () -> then, (result, _) -> result);
                    default ->
                        ctx -> {
                            ctx.spawn(STEPS).ask(Ping::new);
                            then.run(ctx);
                        };
                };
            }
            pair.getFirst().tell(step);

            assertThatThrownBy(probe::expectNothing).hasMessageEndingWith("but got late");
            probe.expect("late");
        }
    }

    @Test
    void anUnexpectedCrashFailsTheTestOnceAndIsItsCause() {
        var kit = TestKit.create();
        kit.system().spawn("a", STEPS).tell(new Crash());

        assertThatThrownBy(kit::close)
                .isInstanceOf(AssertionError.class)
                .hasMessage("Unexpected crash: /user/a crashed with java.io.IOException: a planned crash")
                .hasCauseInstanceOf(IOException.class);
        kit.close();
    }

    @Test
    void unexpectedDeadLettersFailTheTestAndOnlyTheFirstAreListed() {
        var kit = TestKit.create();
        Pid<Integer> gone = kit.<Integer>probe("gone").pid();
        kit.system().stop(gone);
        IntStream.range(0, 100).forEach(gone::tell);

        assertThat(kit.expectDeadLetter(DeadLetter.Reason.STOPPED).message()).isEqualTo(0);

        assertThatThrownBy(kit::close)
                .hasMessageStartingWith("Unexpected dead letter (STOPPED): 1 to /user/gone")
                .hasMessageEndingWith("and 89 more");
    }

    @ActorTest
    void whatWasExpectedOrAllowedPasses(TestKit kit) {
        Pid<Step> pid = kit.system().spawn(STEPS.supervisor(_ -> Decision.stop()));
        pid.tell(new Crash());

        IOException crash = kit.expectCrash(IOException.class);
        assertThat(kit.expectStop(pid)).containsSame(crash);

        assertThat(pid.tell(new Crash())).isFalse();
        kit.system().spawn(STEPS).tell(new Crash());
        kit.allowDeadLetters(letter -> letter.target().equals(pid.path()));
        kit.allowCrashes(IOException.class::isInstance);
    }

    @Test
    void aCrashInAStoppedHookCountsButItsLastWordsDoNot() {
        var kit = TestKit.create();
        Pid<String> gone = kit.<String>probe().pid();
        kit.system().stop(gone);
        kit.system().spawn("a", () -> new Actor<String>() {
            @Override
            public void receive(Context<String> ctx, String message) {}

            @Override
            public void stopped(Context<String> ctx) throws IOException {
                gone.tell("last words");
                throw new IOException("in the hook");
            }
        });

        assertThatThrownBy(kit::close)
                .hasMessage("Unexpected crash: /user/a crashed with java.io.IOException: in the hook");
    }

    @ActorTest
    void advanceOnTheRealClockSaysWhatToDo(TestKit kit) {
        assertThatIllegalStateException().isThrownBy(() -> kit.advance(SECOND)).withMessageContaining("manualClock");
    }
}
