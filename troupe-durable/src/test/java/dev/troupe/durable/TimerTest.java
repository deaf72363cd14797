package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Stored timers, and pipes. */
class TimerTest extends OnBothStores {
    @Test
    void aTimerSurvivesAReopenAndFiresOnceAndNotEarly() {
        diary.on("set", (ctx, reply) -> {
            ctx.after("key", Duration.ofDays(1), new Write("replaced"));
            ctx.after("key", Duration.ofMillis(300), new Write("rang"));
            reply.send(0);
        });
        Instant start = Instant.now();
        call("a", "set");
        reopen();

        eventually(() -> assertThat(history("a")).containsExactly("rang"));
        assertThat(diaries.history("a", Written.class, 0, 1).getFirst().at()).isAfter(start.plusMillis(299));
        assertThat(store.rows("timer")).isZero();
    }

    @Test
    void aPeriodicTimerGoesOnAfterAReopenWithNewTracesUntilItIsCancelled() {
        diary.on("set", (ctx, _) -> ctx.every("key", Duration.ofMillis(10), new Write("tick")));
        diary.on("tick", (ctx, _) -> ctx.emit(new Written(ctx.traceId())));
        diary.on("cancel", (ctx, reply) -> {
            ctx.cancel("key");
            reply.send(ctx.state().texts().size());
        });
        diaries.get("a").tell(new Write("set"));
        reopen();
        int before = history("a").size();

        eventually(() -> assertThat(history("a")).hasSizeGreaterThan(before + 5));

        assertThat(read("a")).doesNotHaveDuplicates();
        int atCancel = call("a", "cancel");
        assertThat(store.rows("timer")).isZero();
        assertThat(read("a")).hasSize(atCancel);
    }

    @Test
    void aTimerThatIsDueCanStillBeCancelledOrMoved() {
        diary.on(
                "set",
                (ctx, _) -> List.of("first", "cancelled", "moved", "last")
                        .forEach(key -> ctx.after(key, Duration.ZERO, new Write(key))));
        diary.on("first", (ctx, _) -> {
            ctx.cancel("cancelled");
            ctx.after("moved", Duration.ofDays(1), new Write("tomorrow"));
        });
        reopenAsClient();
        diaries.get("a").tell(new Write("set"));
        reopen();

        eventually(() -> assertThat(history("a")).containsExactly("last"));
        assertThat(store.rows("timer")).isOne();
    }

    @Test
    void manyTimersOfOneEntityAndOfManyAllFire() {
        type = type.maxLive(200).passivateAfter(Duration.ofMillis(20));
        reopen();
        diary.on("many", (ctx, _) -> numbers(2500).forEach(n -> ctx.after(n, Duration.ofMillis(50), new Write(n))));
        diary.on("one", (ctx, _) -> ctx.after("key", Duration.ofMillis(50), new Write("rang")));

        diaries.get("a").tell(new Write("many"));
        diaries.tellAll(
                numbers(1500).stream().map(n -> Map.entry(n, new Write("one"))).toList());

        eventually(() -> assertThat(diaries.ids("", 2000)).hasSize(1501));
        eventually(() -> assertThat(history("a")).containsExactlyInAnyOrderElementsOf(numbers(2500)));
        assertThat(store.rows("timer")).isZero();
    }

    @Test
    void d5_aTimerThatKeepsCrashingIsADeadLetter() {
        diary.on("set", (ctx, _) -> ctx.after("key", Duration.ZERO, new Write("crash")));
        diary.on("crash", (_, _) -> {
            throw new IOException();
        });

        diaries.get("a").tell(new Write("set"));

        eventually(() -> assertThat(diaries.deadLetters(0, 10)).hasSize(1));
        assertThat(system.stats().failed()).isEqualTo(5);
        assertThat(store.rows("timer")).isZero();
    }

    @Test
    void g2_pipedWorkMayAskAndWhatItTellsComesBeforeItsOutcome() {
        diary.on(
                "go",
                (ctx, _) -> ctx.pipe(
                        "key",
                        () -> {
                            numbers(3).forEach(n -> ctx.self().tell(new Write(n)));
                            return call(ctx.entity(type, "b"), "asked");
                        },
                        (count, _) -> new Write("outcome " + count)));

        diaries.get("a").tell(new Write("go"));

        eventually(() -> assertThat(history("a")).containsExactly("0", "1", "2", "outcome 1"));
    }

    @Test
    void g10_aFailureThatTheShutdownCausesIsNotAPipesOutcome() {
        Pid<Reply<String>> silent = system.spawn(() -> (_, _) -> {});
        diary.on("start", (ctx, reply) -> {
            ctx.pipe("key", () -> silent.<String>ask(answer -> answer, LONG), (_, error) -> new Write("" + error));
            reply.send(0);
        });
        numbers(50).forEach(id -> call(id, "start"));

        system.close();

        assertThat(store.rows("journal")).isZero();
    }

    @Test
    void cancellingInterruptsPipedWorkAndDropsItsOutcome() throws Exception {
        var running = new CountDownLatch(1);
        var worker = new AtomicReference<Thread>();
        diary.on(
                "go",
                (ctx, _) -> ctx.pipe(
                        "key",
                        () -> {
                            worker.set(Thread.currentThread());
                            running.countDown();
                            return new CountDownLatch(1).await(1, TimeUnit.HOURS);
                        },
                        (_, _) -> new Write("outcome")));
        diary.on("cancel", (ctx, _) -> ctx.cancel("key"));
        diaries.get("a").tell(new Write("go"));
        running.await();

        diaries.get("a").tell(new Write("cancel"));

        worker.get().join();
        assertThat(read("a")).isEmpty();
    }
}
