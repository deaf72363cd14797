package dev.troupe;

import static dev.troupe.AskException.Reason.CRASHED;
import static dev.troupe.AskException.Reason.FAILED;
import static dev.troupe.AskException.Reason.STOPPED;
import static dev.troupe.AskException.Reason.TIMEOUT;
import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixture.Step;
import dev.troupe.fixture.WithSystem;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** User code that misbehaves in the middle of the runtime's own work. */
class HostileCodeTest extends WithSystem {
    private static final int OVERFLOWS = 40;

    private static final class Unprintable extends RuntimeException {
        @Override
        public String getMessage() {
            throw new IllegalStateException("no message");
        }
    }

    private static void descend(int depth, IntConsumer atEachDepth) {
        atEachDepth.accept(depth);
        if (depth < Integer.MAX_VALUE) {
            descend(depth + 1, atEachDepth);
        }
    }

    private static AskException.Reason reasonOf(CompletableFuture<?> ask) {
        return ((AskException) done(ask.handle((_, failure) -> failure))).reason();
    }

    @Test
    void g8_aStackThatOverflowsInsideTellHarmsNoOtherActor() {
        List<Pid<Step>> bystanders =
                IntStream.range(0, 5000).mapToObj(_ -> system.spawn(Step.PROPS)).toList();
        Pid<Step> diver = system.spawn(Step.PROPS.supervisor(_ -> Decision.resume()));
        for (int i = 0; i < OVERFLOWS; i++) {
            diver.tell(_ -> descend(
                    0, depth -> bystanders.get(depth % bystanders.size()).tell(Step.NOTHING)));
        }
        eventually(() -> system.stats().failed() == OVERFLOWS);
        assertThat(bystanders.stream().map(pid -> ping(pid)).toList())
                .allSatisfy(ask -> assertThat(done(ask)).isEqualTo("pong"));
    }

    @Test
    void g4_anExceptionThatCannotBePrintedStillEndsItsAsks() {
        Pid<Step> actor = system.spawn(Step.PROPS.supervisor(_ -> Decision.restart(Duration.ofHours(1))));
        assertThat(reasonOf(actor.askAsync(reply -> _ -> reply.fail(new Unprintable()), NEVER)))
                .isEqualTo(FAILED);
        actor.tell(new Step.Crash(new Unprintable()));
        eventually(() -> system.stats().failed() == 1);
        assertThat(reasonOf(actor.askAsync(Step.Ping::new, SOON))).isEqualTo(TIMEOUT);
    }

    private record Botch(Reply<String> reply) implements Step {
        @Override
        public void run(Context<Step> ctx) {
            throw new IllegalStateException("a planned crash");
        }
    }

    @Test
    void g4_aCrashOnAPipesOutcomeFailsTheAskInItEvenIfTheActorResumes() {
        Pid<Step> actor = system.spawn(Step.PROPS.supervisor(_ -> Decision.resume()));
        CompletableFuture<String> ask =
                actor.askAsync(reply -> ctx -> ctx.pipe("work", () -> 1, (_, _) -> new Botch(reply)), NEVER);
        assertThat(reasonOf(ask)).isEqualTo(CRASHED);
    }

    @Test
    void g8_watchingAnEntityWhosePropsCannotBeMadeReportsThatAndCrashesNobody() {
        var broken = new IllegalStateException("no props");
        Entities<Step> entities = system.entities("broken", _ -> {
            throw broken;
        });
        var heard = new CompletableFuture<Throwable>();
        run(spawn("watcher"), ctx -> ctx.watch(entities.get("a"), cause -> _ -> heard.complete(cause.orElseThrow())));
        assertThat(done(heard)).isSameAs(broken);
        assertThat(system.stats().failed()).isZero();
    }

    @Test
    void g10_closeEndsTheFuturesOfAnActorThatIgnoresInterrupts() {
        configure(settings -> settings.closeTimeout(SOON));
        var entered = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        Pid<Step> deaf = spawn("deaf");
        deaf.tell(_ -> {
            entered.complete(null);
            release.join();
        });
        done(entered);
        CompletableFuture<String> queued = ping(deaf);
        try {
            system.close();
            assertThat(reasonOf(queued)).isEqualTo(STOPPED);
        } finally {
            release.complete(null);
        }
    }
}
