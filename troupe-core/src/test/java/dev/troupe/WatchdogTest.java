package dev.troupe;

import static dev.troupe.fixture.Waits.SOON;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.core.spi.thread.WatchedCall;
import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.WithSystem;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

/**
 * Code that runs outside a turn is watched as a turn is. A call may be found stuck before it has reached {@link #stall}, so
 * the tests know its stack by the class that makes the call.
 */
class WatchdogTest extends WithSystem {
    private void stall(Gate gate) {
        try {
            gate.pass();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    @Test
    void aStuckPipeIsNamedWithItsStack() {
        configure(settings -> settings.stuckAfter(SOON));
        Gate gate = gate();
        Callable<String> work = () -> {
            stall(gate);
            return "late";
        };
        spawn("owner").tell(ctx -> ctx.pipe("fetch", work, (_, _) -> Step.NOTHING));
        logs.await("The pipe \"fetch\" of /user/owner is stuck", "TimersAndPipes");
    }

    @Test
    void aStuckCallbackIsNamed() {
        configure(settings -> settings.stuckAfter(SOON));
        Pid<Step> pid = spawn("a");
        Gate answer = hold(pid);
        Gate gate = gate();
        ping(pid).thenRun(() -> stall(gate));
        answer.open();
        logs.await("A future's callback is stuck", "Callbacks");
    }

    @Test
    void aStuckListenerIsNamed() {
        configure(settings -> settings.stuckAfter(SOON));
        Gate gate = gate();
        system.deadLetters().subscribe(_ -> stall(gate));
        spawn("a").tell(new Step.Crash());
        logs.await("A dead letter listener is stuck", "DeadLetterOffice");
    }

    @Test
    void eachCallOfASeriesIsJudgedByItself() {
        try (var call = new WatchedCall(() -> "A projector", () -> {})) {
            assertThat(call.becameStuck(0, 10)).isFalse();
            call.next();
            assertThat(call.becameStuck(10, 10)).isFalse();
            assertThat(call.becameStuck(20, 10)).isTrue();
            assertThat(call.becameStuck(30, 10)).as("it is reported once").isFalse();
            assertThat(call.stuckFor()).contains(Duration.ofNanos(20));
            call.next();
            assertThat(call.stuckFor()).isEmpty();
        }
    }
}
