package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.troupe.Feed;
import dev.troupe.durable.Diary.Msg;
import dev.troupe.durable.Diary.Write;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A live source's way into entities. */
class SinkTest extends OnBothStores {
    @Test
    void theCallerWaitsWhileTheHandlersAreBehind() {
        var release = new CountDownLatch(1);
        diary.on("block", (_, _) -> release.await());
        var sent = new AtomicInteger();
        EntitySink<Msg> sink = diaries.sink(10);
        sink.send("a", "block", new Write("block"));
        var source = CompletableFuture.runAsync(() -> numbers(300).forEach(n -> {
            sink.send("a", n, new Write(n));
            sent.incrementAndGet();
        }));

        eventually(() -> assertThat(store.rows("mail")).isEqualTo(10));
        assertThat(call("b", "meanwhile")).isOne();
        assertThat(sent).hasValue(9);

        release.countDown();
        source.join();
        sink.close();
        assertThat(read("a")).isEqualTo(numbers(300));
        assertThatIllegalStateException().isThrownBy(() -> sink.send("a", "late", new Write("late")));
    }

    @Test
    void oneStuckEntityHoldsUpNoOthersAndASlowSourceNeedsNoFlush() {
        var release = new CountDownLatch(1);
        diary.on("block", (_, _) -> release.await());
        EntitySink<Msg> sink = diaries.sink(4);
        sink.send("stuck", "block", new Write("block"));
        assertThatIllegalArgumentException().isThrownBy(() -> sink.send("", "id", new Write("no entity")));

        numbers(50).forEach(n -> sink.send("a", n, new Write(n)));

        eventually(() -> assertThat(history("a")).isEqualTo(numbers(50)));
        release.countDown();
    }

    @Test
    void g2_aThreadsLaterSendsFollowThoseToASink() {
        EntitySink<Msg> sink = diaries.sink();
        EntitySink<Msg> other = diaries.sink();
        List<Consumer<String>> ways = List.of(
                n -> call("a", n),
                n -> diaries.get("a").tell(new Write(n)),
                n -> diaries.tellAll(List.of(Map.entry("a", new Write(n)))),
                n -> other.send("a", n, new Write(n)));
        for (int i = 0; i < 60; i++) {
            String n = Integer.toString(i);
            if (i % 3 < 2) {
                sink.send("a", n, new Write(n));
            } else {
                ways.get(i % ways.size()).accept(n);
            }
        }

        assertThat(read("a")).isEqualTo(numbers(60));
    }

    @Test
    void d4_aStreamThatIsReplayedTakesEffectOnce() {
        for (int length : new int[] {600, 1000}) {
            Feed<String> feed = diaries.sink(100).subscriber(n -> "e" + n.length(), n -> n, Write::new);
            try (var source = new SubmissionPublisher<String>()) {
                source.subscribe(feed);
                numbers(length).forEach(source::submit);
            }
            feed.done().join();
        }

        assertThat(read("e2")).isEqualTo(numbers(100).subList(10, 100));
        assertThat(read("e3")).isEqualTo(numbers(1000).subList(100, 1000));
    }
}
