package dev.troupe.testkit;

import static dev.troupe.testkit.Actors.STEPS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.troupe.ActorSystem;
import dev.troupe.testkit.Actors.Crash;
import dev.troupe.testkit.Actors.Ping;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.testkit.engine.EngineTestKit;

/** Runs tests that are meant to fail in a JUnit engine of their own. */
class ExtensionTest {
    /** Surefire leaves nested classes alone. */
    static class Samples {
        static final AtomicInteger runs = new AtomicInteger();
        static final List<Long> seeds = new CopyOnWriteArrayList<>();

        private final List<String> state = new ArrayList<>();

        @BeforeEach
        void setUp() {
            state.add("set up");
        }

        @SimulatedTest(schedules = 3)
        void startsAfresh() {
            assertThat(state).containsExactly("set up");
            state.add("used");
        }

        @ActorTest
        void crashes(ActorSystem system) {
            system.spawn(STEPS).tell(new Crash());
        }

        @ActorTest
        void failsBecauseOfACrash(ActorSystem system, Probe<String> probe) {
            system.spawn(STEPS).tell(new Crash());
            probe.next(Duration.ZERO);
        }

        @ParameterizedTest
        @ValueSource(booleans = {false, true})
        @ExtendWith(TestKitExtension.class)
        void losesMail(boolean stopFirst, TestKit kit, Probe<String> probe) {
            if (stopFirst) {
                kit.system().stop(probe.pid());
            }
            probe.pid().tell("mail");
        }

        @SimulatedTest(schedules = 7)
        void passes(Simulation simulation, TestKit kit, ActorSystem system, Probe<String> probe, TestInfo info) {
            assertThat(kit).isSameAs(simulation);
            assertThat(system).isSameAs(simulation.system());
            probe.pid().tell(info.getDisplayName());
            probe.expect("seed " + simulation.seed());
            runs.incrementAndGet();
        }

        @SimulatedTest
        void failsAtSeedThree(Simulation simulation) throws IOException {
            if (simulation.seed() == 3) {
                throw new IOException("unlucky");
            }
        }

        @SimulatedTest(seed = 41)
        void replaysOneSeed(Simulation simulation) {
            seeds.add(simulation.seed());
        }

        @SimulatedTest(crashChance = 1)
        void meetsAnInjectedCrash(ActorSystem system) {
            system.spawn(STEPS).ask(Ping::new);
        }
    }

    @Test
    void junitReportsEachVerdict() {
        var failures = new HashMap<String, Throwable>();
        var tests = EngineTestKit.engine("junit-jupiter")
                .selectors(selectClass(Samples.class))
                .execute()
                .testEvents();
        tests.failed().stream()
                .forEach(event -> failures.put(
                        ((MethodSource) event.getTestDescriptor().getSource().orElseThrow()).getMethodName(),
                        event.getRequiredPayload(TestExecutionResult.class)
                                .getThrowable()
                                .orElseThrow()));

        assertThat(tests.succeeded().count())
                .as("every schedule up to a test's first failure")
                .isEqualTo(3 + 1 + 7 + 2 + 1);
        assertThat(tests.failed().count()).isEqualTo(5);
        assertThat(failures).hasSize(5);
        assertThat(failures.get("crashes")).hasMessageStartingWith("Unexpected crash");
        assertThat(failures.get("failsBecauseOfACrash").getSuppressed()[0]).hasMessageStartingWith("Unexpected crash");
        assertThat(failures.values()).anyMatch(e -> e.getMessage().startsWith("Unexpected dead letter"));
        assertThat(failures.get("failsAtSeedThree"))
                .hasMessageContaining("@SimulatedTest(seed = 3)")
                .hasCauseInstanceOf(IOException.class);
        assertThat(failures.get("meetsAnInjectedCrash")).hasRootCauseInstanceOf(InjectedCrash.class);
        assertThat(Samples.runs).hasValue(7);
        assertThat(Samples.seeds).containsExactly(41L);
    }
}
