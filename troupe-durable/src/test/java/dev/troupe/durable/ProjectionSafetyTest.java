package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Diary.Written;
import dev.troupe.durable.Projection.State;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Projections that meet deletions, hang, fall behind or lose their place. */
class ProjectionSafetyTest extends OnBothStores {
    private final List<String> seen = new CopyOnWriteArrayList<>();

    private class Recorder implements Projector<Written> {
        @Override
        public void handle(Projected<Written> event) {
            seen.add(event.id() + " " + event.event().text());
        }

        @Override
        public void deleted(String id) {
            seen.add(id + " deleted");
        }

        @Override
        public void reset() {
            seen.add("reset");
        }
    }

    /** D13. */
    @Test
    void aDeletionComesBetweenTheOldAndTheNewEntityAndLeavesNoRow() {
        diary.on("close", (ctx, reply) -> {
            ctx.emit(new Written("closed"));
            ctx.delete();
            reply.send(0);
        });
        Projection onDisk = durable.projectOnDisk("disk", type, Written.class, new Recorder());
        Projection inMemory = durable.projectInMemory("memory", type, Written.class, _ -> {});
        call("a", "x");
        call("a", "close");
        call("a", "anew");
        diaries.delete("never there");
        diaries.delete("a");

        assertThat(onDisk.awaitCaughtUp(LONG) && inMemory.awaitCaughtUp(LONG)).isTrue();

        assertThat(seen).containsExactly("reset", "a x", "a closed", "a deleted", "a anew", "a deleted");
        assertThat(store.rows("departed")).isZero();
        assertThat(store.rows("feed")).isZero();
        call("b", "after the feed was emptied");
        eventually(() -> assertThat(seen).endsWith("b after the feed was emptied"));
    }

    @Test
    void aSleepingProjectionIsWokenByADeletion() {
        call("a", "x");
        durable.projectOnDisk("disk", type, Written.class, new Recorder()).awaitCaughtUp(LONG);

        diaries.delete("a");

        eventually(() -> assertThat(seen).endsWith("a deleted"));
        eventually(() -> assertThat(store.rows("departed") + store.rows("feed")).isZero());
    }

    @Test
    void aProjectorThatHangsShowsInTheStatusWithItsLag() {
        system.close();
        system = ActorSystem.builder("test").stuckAfter(Duration.ofMillis(50)).build();
        open();
        var released = new CountDownLatch(1);
        call("a", "x");
        Projection projection = durable.projectOnDisk("disk", type, Written.class, _ -> released.await());

        eventually(() -> assertThat(projection.status().problem().orElse(""))
                .contains("event 1 of /user/diary/a has not returned"));
        assertThat(projection.status().state()).isEqualTo(State.STALLED);
        assertThat(projection.status().lag()).isPositive();
        released.countDown();

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(projection.status().problem()).isEmpty();
        assertThat(projection.status().lag()).isZero();
    }

    /** Its row is deleted, as other nodes do when its node is out and deleted entities wait for it. */
    @Test
    void oneInMemoryThatMayHaveMissedEventsRebuildsItselfOrSaysThatItCannot() {
        Projection rebuilt = durable.projectInMemory("rebuilt", type, Written.class, new Recorder());
        Projection lambda = durable.projectInMemory("lambda", type, Written.class, _ -> {});
        call("a", "x");
        assertThat(rebuilt.awaitCaughtUp(LONG) && lambda.awaitCaughtUp(LONG)).isTrue();

        store.sql("DELETE FROM troupe_projection");
        call("a", "y");

        eventually(() -> assertThat(seen).startsWith("reset", "a x").endsWith("a y", "reset", "a x", "a y"));
        eventually(() -> assertThat(lambda.status().problem().orElse("")).contains("may have missed", "no reset()"));
    }

    @Test
    void skipPassesOverOnlyTheEventAtWhichItIsStalled() {
        List.of("x", "bad", "damaged", "y").forEach(text -> call("a", text));
        store.sql("UPDATE troupe_journal SET data = ? WHERE last_seq = 3", (Object) new byte[20]);
        Projector<Written> picky = event -> {
            assertThat(event.event().text()).isNotEqualTo("bad");
            seen.add(event.event().text());
        };
        for (Supplier<Projection> start : List.<Supplier<Projection>>of(
                () -> durable.projectOnDisk("disk", type, Written.class, picky),
                () -> durable.projectInMemory("memory", type, Written.class, picky))) {
            Projection projection = start.get();
            for (String event : List.of("event 2 of /user/diary/a", "event 3 of /user/diary/a")) {
                eventually(() -> assertThat(projection.status().stalledAt()).contains(event));
                assertThat(projection.skip("event 1 of /user/diary/a")).isFalse();
                assertThat(projection.skip(event)).isTrue();
            }
            assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        }

        assertThat(seen).containsExactly("x", "y", "x", "y");
    }

    /** D9: the rows of a page are read a few at a time. */
    @Test
    void largeAndSmallRowsComeInOrder() {
        List<String> texts = numbers(12).stream()
                .map(n -> n + "x".repeat(Integer.parseInt(n) % 2 * 900_000))
                .toList();
        texts.forEach(text -> call("a", text));

        durable.projectOnDisk(
                        "disk",
                        type,
                        Written.class,
                        event -> seen.add(event.event().text()))
                .awaitCaughtUp(LONG);

        assertThat(seen.equals(texts)).isTrue();
    }
}
