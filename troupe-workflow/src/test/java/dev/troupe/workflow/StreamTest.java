package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Backoff;
import dev.troupe.durable.Follower;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a run publishes is followed with no gap or repeat. */
class StreamTest extends BothStoresTestBase {
    sealed interface Progress {}

    record Stage(String name) implements Progress {}

    record Token(String text) implements Progress {}

    private static List<String> all(Follower<? extends RunUpdate<?>> follower) {
        return follower.stream()
                .map(update -> update.offset() + " "
                        + switch (update) {
                            case RunUpdate.Value<?> value -> value.value();
                            case RunUpdate.Withdrawn<?> retry -> retry.step() + " from " + retry.fromOffset();
                        })
                .toList();
    }

    @Test
    void theMethodPublishesOnceThroughReplaysRestartsAndContinueAs() {
        Workflow<String, String> method = (flow, input) -> {
            flow.publish(input + " a");
            flow.run(noted("a"));
            flow.publish(input + " b");
            flow.publish(7);
            String next = flow.awaitSignal("go", String.class, DAYS).orElseThrow();
            flow.publish(input + " c");
            return next.isEmpty() ? "" : flow.continueAs(next);
        };
        Run<String> before = register(method).start("run", "first");
        awaitWaitingAt(before, "go");
        Follower<RunUpdate<String>> early = before.follow(String.class, 1);
        assertThat(early.next()).isEqualTo(new RunUpdate.Value<>(2, "first b", Optional.empty()));
        assertThat(early.await(Duration.ofMillis(5))).isFalse();
        restart();
        Run<String> run = register(method).get("run");
        var followed = CompletableFuture.supplyAsync(() -> all(run.follow(String.class, 2)));

        run.signal("go", "second");
        run.signal("go", "");

        assertThat(followed)
                .succeedsWithin(PATIENCE)
                .isEqualTo(List.of("4 first c", "5 second a", "6 second b", "8 second c"));
        assertThat(run.latest(Integer.class)).contains(7);
        assertThat(run.latest(Stage.class)).isEmpty();
    }

    @Test
    void aRetryWithdrawsWhatItsFailedAttemptPublishedOnAnyThread() {
        var attempts = new AtomicInteger();
        var release = new Semaphore(0);
        Run<String> run = start((flow, _) -> {
            flow.publish(new Token("prompt"));
            flow.run(Step.of("ask", _ -> {
                        if (attempts.incrementAndGet() == 1) {
                            CompletableFuture.runAsync(() -> flow.publish(new Token("wr")))
                                    .join();
                            flow.publish(new Token("ong"));
                            throw new IOException("cut off");
                        }
                        release.acquire();
                        flow.publish(new Token("right"));
                    })
                    .retry(2, Backoff.none()));
            flow.publish(new Stage("done"));
            return "";
        });
        await().until(release::hasQueuedThreads);
        assertThat(run.latest(Token.class)).contains(new Token("prompt"));

        release.release();

        assertThat(all(run.follow(Progress.class, 1)))
                .containsExactly(
                        "2 Token[text=wr]",
                        "3 Token[text=ong]",
                        "4 ask from 2",
                        "5 Token[text=right]",
                        "6 Stage[name=done]");
    }

    @Test
    void longStreamsAndLargeValuesAreReadInPages() {
        Run<String> run = start((flow, _) -> {
            flow.publish(new Stage("first"));
            IntStream.range(0, 3).forEach(_ -> flow.publish("x".repeat(300_000)));
            IntStream.range(0, 600).forEach(flow::publish);
            return "";
        });

        assertThat(run.follow(Integer.class, 0).stream().map(RunUpdate::offset))
                .isEqualTo(IntStream.range(5, 605).mapToObj(Long::valueOf).toList());
        assertThat(run.follow(String.class, 0).stream()).hasSize(3);
        assertThat(run.latest(Stage.class)).contains(new Stage("first"));
    }

    @Test
    void aFollowerEndsWhenItsRunIsDeletedAndAnUnknownRunHasNone() {
        Workflows<String, String> flows =
                register((flow, _) -> flow.awaitSignal("go", String.class, DAYS).orElseThrow());
        Follower<RunUpdate<String>> follower = flows.start("run", "").follow(String.class, 0);
        var more = CompletableFuture.supplyAsync(follower::hasNext);

        durable.entities(flows.type()).delete("run");

        assertThat(more).succeedsWithin(PATIENCE).isEqualTo(false);
        assertThatThrownBy(() -> flows.get("run").follow(String.class, 0)).isInstanceOf(NoSuchElementException.class);
    }
}
