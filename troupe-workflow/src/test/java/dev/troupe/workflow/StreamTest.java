package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Backoff;
import dev.troupe.durable.Follower;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a run publishes is followed with no gap or repeat. */
class StreamTest extends BothStoresTestBase {
    sealed interface Progress {}

    record Stage(String name) implements Progress {}

    record Token(String text) implements Progress {}

    /** C5. */
    @Test
    void aValueOfANewerSubtypeIsNotPassedOver() throws SQLException {
        Run<String> run = start((flow, _) -> {
            flow.publish(new Stage("first"));
            flow.publish(new Token("second"));
            return "done";
        });
        run.result(PATIENCE);
        String data = kind == Kind.SQLITE
                ? "CAST(replace(data, 'Token', 'Taken') AS blob)"
                : "decode(replace(encode(data, 'escape'), 'Token', 'Taken'), 'escape')";
        update("UPDATE troupe_run_stream SET kind = replace(kind, 'Token', 'Taken'), data = " + data);

        var follower = run.follow(Progress.class, 0);
        assertThat(follower.next().offset()).isOne();
        assertThatThrownBy(follower::next).hasMessageContaining("newer release");
        assertThatThrownBy(() -> run.latest(Progress.class)).hasMessageContaining("newer release");
        assertThat(run.latest(Stage.class)).contains(new Stage("first"));
    }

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
                            Consumer<Object> publisher = flow.publisher();
                            CompletableFuture.runAsync(() -> publisher.accept(new Token("wr")))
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

    @Test
    void aCallbackOfAnEndedAttemptAndAThreadOfNoAttemptAreRefused() {
        List<Consumer<Object>> publishers = new CopyOnWriteArrayList<>();
        var release = new Semaphore(0);
        Run<String> run = start((flow, _) -> {
            flow.run(Step.of("ask", _ -> {
                        publishers.addAll(List.of(flow.publisher(), flow::publish));
                        if (publishers.size() == 2) {
                            throw new IOException("cut off");
                        }
                        release.acquire();
                    })
                    .retry(2, Backoff.none()));
            return "";
        });
        await().until(release::hasQueuedThreads);

        assertThatThrownBy(() -> publishers.get(0).accept("late")).hasMessageContaining("no longer waits");
        assertThatThrownBy(() -> publishers.get(3).accept("whose")).hasMessageContaining("flow.publisher()");
        publishers.get(2).accept("current");
        release.release();

        assertThat(all(run.follow(String.class, 0))).containsExactly("1 current");
    }

    /** A word of a release publishes itself, but for "join", "call" and "stop", which waits for the signal. */
    @ParameterizedTest
    @CsvSource({
        "a call stop b,   join a call stop b,  a b",
        "join a call stop b, a call stop b,    a b",
        "a call stop b,   new a call stop b,   a b",
        "a b stop c,      a join b stop c,     a b c",
        "a join b stop c, a b stop c,          a b c",
        "a stop b,        a b stop,            a b",
        "a join b stop c, new a join b stop new c, a b new c",
    })
    void aReleaseThatMovesJoinsOrAddsValuesNeitherRepeatsNorLosesOne(String older, String newer, String expected) {
        awaitWaitingAt(start(scripted(older)), "go");
        restart();
        Run<String> run = start(scripted(newer));

        run.signal("go", "");

        assertThat(run.follow(String.class, 0).stream().map(update -> ((RunUpdate.Value<String>) update).value()))
                .containsExactly(expected.split(" "));
    }

    private Workflow<String, String> scripted(String release) {
        return (flow, _) -> {
            Fork<?> ended = flow.timer("ended", Duration.ZERO);
            Fork<String> go = flow.signal("go", String.class);
            for (String word : List.of(release.split(" "))) {
                switch (word) {
                    case "join" -> ended.join();
                    case "call" -> flow.signal("go", String.class);
                    case "stop" -> go.join();
                    default -> flow.publish(word);
                }
            }
            return "";
        };
    }

    private interface Parcels {
        record Stage(String place) {}
    }

    @Test
    void twoClassesWithOneStoredNameCannotBothBePublished() {
        Run<String> run = start((flow, _) -> {
            flow.publish(new Stage("paid"));
            flow.publish(new Parcels.Stage("depot"));
            return "";
        });

        awaitState(run, RunState.STUCK);
        assertThat(run.status().stuck().orElseThrow()).contains("Parcels$Stage", "@StoredName");
    }
}
