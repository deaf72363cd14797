package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import dev.troupe.durable.Projection.State;
import dev.troupe.fixtures.ChildJvm;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Projections on one node. */
class ProjectionTest extends OnBothStores {
    private final List<String> seen = new CopyOnWriteArrayList<>();
    private final Set<String> poison = ConcurrentHashMap.newKeySet();
    private final AtomicInteger resets = new AtomicInteger();

    private class Recorder implements Projector<Written> {
        @Override
        public void handle(Projected<Written> event) {
            if (poison.contains(event.event().text())) {
                throw new IllegalStateException("cannot take " + event.event().text());
            }
            seen.add(event.id() + event.seq() + " " + event.event().text());
        }

        @Override
        public void reset() {
            if (poison.contains("reset")) {
                throw new IllegalStateException("cannot reset");
            }
            resets.incrementAndGet();
            seen.clear();
        }
    }

    @Test
    void deliversOldAndNewEventsOfItsTypeInEachEntitysOrder() {
        var byEntity = new ConcurrentHashMap<String, List<String>>();
        writeToAll(0, 60);
        call(durable.entities(diary.type("other")).get("e0"), "of another type");
        Projection projection = project(event -> byEntity.computeIfAbsent(event.id(), _ -> new CopyOnWriteArrayList<>())
                .add(event.event().text()));
        writeToAll(60, 120);
        IntStream.range(0, 50).forEach(entity -> read("e" + entity));

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();

        assertThat(byEntity)
                .hasSize(50)
                .allSatisfy((_, texts) -> assertThat(texts).isEqualTo(numbers(120)));
        Projection.Status status = projection.status();
        assertThat(status.state()).isEqualTo(State.CAUGHT_UP);
        assertThat(status.handled()).isEqualTo(6000);
        assertThat(status.runner().orElseThrow()).contains("the actor system test");
    }

    @Test
    void goesOnFromItsStoredPositionAndEachNameHasItsOwn() {
        call("a", "x");
        project(new Recorder()).awaitCaughtUp(LONG);
        reopen();
        call("a", "y");

        project(new Recorder()).awaitCaughtUp(LONG);
        var second = new CopyOnWriteArrayList<Long>();
        durable.projectOnDisk("second", type, Written.class, event -> second.add(event.seq()))
                .awaitCaughtUp(LONG);

        assertThat(seen).containsExactly("a1 x", "a2 y");
        assertThat(resets).hasValue(1);
        assertThat(second).containsExactly(1L, 2L);
    }

    /** The first commit's feed row is kept out of sight until a later one has been handled. */
    @Test
    void anEventThatTurnsUpBehindThePositionIsNotSkipped() {
        call("a", "late");
        store.sql("UPDATE troupe_feed SET type = 'hidden'");
        call("b", "early");
        Projection projection = project(new Recorder());
        projection.awaitCaughtUp(LONG);
        assertThat(seen).containsExactly("b1 early");

        store.sql("UPDATE troupe_feed SET type = 'diary'");
        call("a", "last");
        projection.awaitCaughtUp(LONG);

        assertThat(seen).containsExactly("b1 early", "a1 late", "a2 last");
    }

    @Test
    void aHandlerThatThrowsStallsAtThatEventEvenWithinATurnAndAcrossAReopen() {
        diary.on("three", (ctx, reply) -> {
            List.of("x", "bad", "z").forEach(text -> ctx.emit(new Written(text)));
            reply.send(0);
        });
        poison.add("bad");
        call("a", "three");
        call("b", "later");
        Projection stalled = project(new Recorder());

        eventually(() -> assertThat(stalled.status().problem().orElse(""))
                .matches("Attempt ([3-9]|\\d\\d+) at event 2 of /user/diary/a failed: .*cannot take bad"));
        assertThat(stalled.status().state()).isEqualTo(State.STALLED);
        assertThat(stalled.awaitCaughtUp(Duration.ofMillis(20))).isFalse();
        reopen();
        Projection projection = project(new Recorder());
        poison.clear();

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(seen).containsExactly("a1 x", "a2 bad", "a3 z", "b1 later");
        assertThat(projection.status().problem()).isEmpty();
    }

    @Test
    void aBatchThatFailsComesAgainOneByOne() {
        var sizes = new CopyOnWriteArrayList<Integer>();
        diary.on("many", (ctx, reply) -> {
            numbers(2500).forEach(text -> ctx.emit(new Written(text)));
            reply.send(0);
        });
        poison.add("1003");
        call("a", "many");
        Projection projection = project((Projector.Batched<Written>) events -> {
            if (events.stream().anyMatch(event -> poison.contains(event.event().text()))) {
                throw new IllegalStateException("bad batch");
            }
            sizes.add(events.size());
        });

        eventually(() -> assertThat(projection.status().problem().orElse("")).contains("event 1004 of /user/diary/a"));
        assertThat(sizes).containsExactly(1000, 1, 1, 1);
        poison.clear();
        projection.awaitCaughtUp(LONG);

        assertThat(sizes.stream().mapToInt(size -> size).sum()).isEqualTo(2500);
    }

    /** D6. */
    @Test
    void aDamagedOrMissingEventStallsItUntilItsEntityIsDeleted() {
        call("a", "first");
        call("b", "damaged");
        call("c", "missing");
        call("a", "last");
        String of = " WHERE entity = (SELECT number FROM troupe_entity WHERE entity = ?)";
        store.sql("UPDATE troupe_journal SET data = ?" + of, new byte[20], "b");
        store.sql("DELETE FROM troupe_journal" + of, "c");
        Projection projection = project(new Recorder());

        eventually(() -> assertThat(projection.status().problem().orElse("")).contains("/diary/b", "cannot be read"));
        assertThat(seen).containsExactly("a1 first");
        diaries.delete("b");
        eventually(() -> assertThat(projection.status().problem().orElse("")).contains("/diary/c", "missing"));
        diaries.delete("c");

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(seen).containsExactly("a1 first", "a2 last");
    }

    @Test
    void aRebuildResetsAndSendsEverythingAgainEvenIfAnEventIsInHand() throws InterruptedException {
        var inHand = new CountDownLatch(1);
        var rewound = new CountDownLatch(1);
        call("a", "x");
        call("a", "y");
        Projection projection = project(new Recorder() {
            @Override
            public void handle(Projected<Written> event) {
                inHand.countDown();
                eventually(() -> assertThat(rewound.getCount()).isZero());
                super.handle(event);
            }
        });
        inHand.await();
        poison.add("reset");

        projection.rebuild();
        rewound.countDown();
        eventually(() -> assertThat(projection.status().problem().orElse("")).contains("its reset"));
        poison.clear();
        projection.awaitCaughtUp(LONG);

        assertThat(resets).hasValue(2);
        assertThat(seen).containsExactly("a1 x", "a2 y");
        assertThat(projection.status().handled()).isEqualTo(2);
    }

    @Test
    void aRebuildWithNoResetIsRefusedAndRepeatsNothing() {
        call("a", "x");
        Projection projection = project(event -> seen.add(event.event().text()));
        projection.awaitCaughtUp(LONG);

        assertThatIllegalStateException().isThrownBy(projection::rebuild).withMessageContaining("no reset()");

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(seen).containsExactly("x");
    }

    @Test
    void versionsRiseWithinATurnAndAcrossADeleteAndAreTheSameWhenSentAgain() {
        var events = new CopyOnWriteArrayList<Projected<Written>>();
        diary.on("twelve", (ctx, reply) -> {
            numbers(12).forEach(text -> ctx.emit(new Written(text)));
            reply.send(0);
        });
        Projection projection = project(events::add);
        call("a", "twelve");
        projection.awaitCaughtUp(LONG);
        diaries.delete("a");
        call("a", "anew");
        projection.awaitCaughtUp(LONG);
        reopen();
        durable.projectOnDisk("again", type, Written.class, event -> seen.add(event.version()))
                .awaitCaughtUp(LONG);

        assertThat(events.stream().map(Projected::version))
                .hasSize(13)
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(events.stream().filter(Projected::isFirst)).containsExactly(events.getFirst(), events.getLast());
        assertThat(seen).containsExactly(events.getLast().version());
    }

    @Test
    void theEventsOfADeletedEntityWaitForEveryProjectionAndThenGo() {
        deleteAtClose();
        call("before any projection", "close");
        assertThat(store.rows("departed")).isZero();
        project(new Recorder()).close();
        var held = new CountDownLatch(1);
        var inMemory = new CopyOnWriteArrayList<String>();
        Projection memory = durable.projectInMemory("memory", type, Written.class, event -> {
            held.await();
            inMemory.add(event.id() + event.seq() + " " + event.event().text());
        });
        call("a", "x");
        call("a", "close");
        call("a", "anew");
        call("b", "close");
        call("c", "y");
        diaries.delete("c");
        var all = List.of("a1 x", "a2 closed", "a1 anew", "b1 closed", "c1 y");

        Projection onDisk = project(new Recorder());
        assertThat(onDisk.awaitCaughtUp(LONG)).isTrue();
        onDisk.close();
        assertThat(seen).isEqualTo(all);
        assertThat(store.rows("departed")).as("four rows and three tombstones").isEqualTo(7);
        held.countDown();

        assertThat(memory.awaitCaughtUp(LONG)).isTrue();
        assertThat(inMemory).isEqualTo(all);
        eventually(() -> assertThat(store.rows("departed")).isZero());
        assertThat(Durable.verify(store.store(), type)).isEmpty();
    }

    /** Its handler is held up, as in a pause, and its row names a node that has been declared dead. */
    @Test
    void oneInMemoryMissesNoEventOfAnEntityThatIsDeletedWhileItsNodeIsOut() throws InterruptedException {
        var inHand = new CountDownLatch(1);
        var back = new CountDownLatch(1);
        deleteAtClose();
        call("a", "first");
        Projection projection = durable.projectInMemory("memory", type, Written.class, event -> {
            inHand.countDown();
            back.await();
            seen.add(event.event().text());
        });
        inHand.await();
        store.sql("UPDATE troupe_projection SET runner = -1, in_memory = 1");

        call("a", "close");
        durable.projectInMemory("other", type, Written.class, _ -> {}).close();
        back.countDown();

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(seen).containsExactly("first", "closed");
    }

    @Test
    void oneInMemoryWhoseNodeNeverComesBackIsGivenUpThoughNoOtherRuns() {
        diary.on("wake the sweeper", (ctx, reply) -> {
            ctx.after("soon", Duration.ofMillis(1), new Write("rung"));
            reply.send(0);
        });
        store.sql("INSERT INTO troupe_projection (name, type, in_memory, runner) VALUES ('dead', 'diary', 1, -1)");
        call("a", "x");
        diaries.delete("a");
        assertThat(store.rows("departed")).as("a row and a tombstone").isEqualTo(2);

        eventually(() -> {
            store.sql("UPDATE troupe_projection SET missed_at = 1 WHERE missed_at > 0");
            numbers(8).forEach(text -> call("b", text));
            diaries.delete("b");
            call("c", "wake the sweeper");
            assertThat(store.rows("projection") + store.rows("departed")).isZero();
        });
    }

    @Test
    void aProjectionThatIsForgottenHoldsNothingBack() {
        Projection retired = durable.projectOnDisk("retired", type, Written.class, _ -> {});
        assertThatIllegalStateException().isThrownBy(() -> durable.forgetProjection("retired"));
        retired.close();
        call("a", "x");
        diaries.delete("a");
        reopen();
        assertThat(store.rows("departed")).as("a row and a tombstone").isEqualTo(2);

        assertThat(durable.forgetProjection("retired")).isTrue();

        assertThat(store.rows("departed")).isZero();
        assertThat(durable.forgetProjection("retired")).isFalse();
    }

    @Test
    void oneInMemoryBeginsAtTheFirstEventInEachProcessAndAtARebuild() {
        call("a", "x");
        durable.projectInMemory("memory", type, Written.class, _ -> {}).awaitCaughtUp(LONG);
        reopen();
        Projection projection = durable.projectInMemory("memory", type, Written.class, new Recorder());
        call("a", "y");

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(seen).containsExactly("a1 x", "a2 y");
        projection.rebuild();
        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(seen).containsExactly("a1 x", "a2 y");
        assertThat(resets).hasValue(2);
        assertThat(projection.status().state()).isEqualTo(State.CAUGHT_UP);
        assertThat(projection.status().handled()).isEqualTo(2);
    }

    /** The first thousand events are handed over before the round reads the rest of its large journal rows. */
    @Test
    void oneInMemoryRepeatsNothingWhenAReadFailsInTheMiddleOfARound() {
        diary.on("many", (ctx, reply) -> {
            numbers(1000).forEach(text -> ctx.emit(new Written(text)));
            reply.send(0);
        });
        call("a", "many");
        numbers(40).forEach(text -> call("b", text + "x".repeat(100_000)));
        var count = new AtomicInteger();
        Projector.Batched<Written> counter = events -> {
            if (count.getAndAdd(events.size()) == 0) {
                store.sql("ALTER TABLE troupe_journal RENAME TO away");
            }
        };
        Projection projection = durable.projectInMemory("memory", type, Written.class, counter);

        eventually(() ->
                assertThat(store.sql("SELECT feed_id FROM troupe_projection")).isPositive());
        assertThat(count).hasValueLessThan(1040);
        store.sql("ALTER TABLE away RENAME TO troupe_journal");

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(count).hasValue(1040);
    }

    @Test
    void aClosedOneLetsGoOfItsProjector() {
        WeakReference<Recorder> projector = projectAndClose();

        eventually(() -> {
            System.gc();
            assertThat(projector.get()).isNull();
        });
    }

    private WeakReference<Recorder> projectAndClose() {
        var projector = new Recorder();
        project(projector).close();
        return new WeakReference<>(projector);
    }

    @Test
    void anEventWhoseTellWasRefusedByTheShutdownComesAgain() throws InterruptedException {
        var inHand = new CountDownLatch(1);
        call("a", "x");
        DurableEntities<Diary.Msg> copies = durable.entities(diary.type("copy"));
        project(_ -> {
            inHand.countDown();
            eventually(() -> assertThat(copies.get("a").tell(new Write("copy"))).isFalse());
        });
        inHand.await();
        reopen();

        project(new Recorder()).awaitCaughtUp(LONG);

        assertThat(seen).containsExactly("a1 x");
    }

    @Test
    void refusesATakenNameAndTheWrongEvents() {
        Projection projection = project(new Recorder());

        assertThatIllegalArgumentException()
                .isThrownBy(() -> project(new Recorder()))
                .withMessageContaining("already registered");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> durable.projectOnDisk("p", type, String.class, _ -> {}))
                .withMessageContaining("not java.lang.String");
        projection.close();
        assertThat(projection.status().runner()).isEmpty();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> durable.projectOnDisk("it's\0名", diary.type("other"), Written.class, _ -> {}))
                .withMessageContaining("has a position in the events of diary");
        assertThat(project(new Recorder()).awaitCaughtUp(LONG)).isTrue();
        durable.close();
        assertThatThrownBy(projection::status).isInstanceOf(StoreException.class);
    }

    @Test
    void aKillMayRepeatEventsButSkipsNone() {
        long seed = System.nanoTime();
        System.out.println("seed " + seed);
        var random = new Random(seed);
        var reached = new HashMap<String, Long>();
        Projector<Written> check = event -> reach(reached, event.id(), event.seq());
        durable.close();
        try (var child = ChildJvm.start(Busy.class, store.url())) {
            for (int events = 200 + random.nextInt(1000); events > 0; events--) {
                child.await("saw ");
            }
            child.kill();
            child.lines().stream()
                    .filter(line -> line.startsWith("saw "))
                    .map(line -> line.split(" ", -1))
                    .forEach(words -> reach(reached, words[1], Long.parseLong(words[2])));
        }
        open();

        assertThat(durable.projectOnDisk("busy", type, Written.class, check).awaitCaughtUp(LONG))
                .isTrue();

        assertThat(diaries.ids("", 100))
                .hasSize(8)
                .allSatisfy(
                        id -> assertThat(reached.get(id)).isEqualTo(history(id).size()));
    }

    private static void reach(Map<String, Long> reached, String id, long seq) {
        assertThat(seq).isLessThanOrEqualTo(reached.getOrDefault(id, 0L) + 1);
        reached.merge(id, seq, Math::max);
    }

    /** Writes and projects until it is killed. */
    static final class Busy {
        private Busy() {}

        public static void main(String[] args) {
            var type = new Diary().type("diary");
            var durable = Durable.open(ActorSystem.create("busy"), TestStore.at(args[0]), Duration.ofMillis(500));
            var diaries = durable.entities(type);
            durable.projectOnDisk(
                    "busy", type, Written.class, event -> System.out.println("saw " + event.id() + " " + event.seq()));
            while (true) {
                IntStream.range(0, 8)
                        .mapToObj(entity -> callAsync(diaries.get("e" + entity), "x"))
                        .toList()
                        .forEach(answer -> answer.exceptionally(_ -> 0).join());
            }
        }
    }

    private void deleteAtClose() {
        diary.on("close", (ctx, reply) -> {
            ctx.emit(new Written("closed"));
            ctx.delete();
            reply.send(0);
        });
    }

    private Projection project(Projector<Written> projector) {
        return durable.projectOnDisk("it's\0名", type, Written.class, projector);
    }

    private void writeToAll(int from, int to) {
        diaries.tellAll(IntStream.range(from * 50, to * 50)
                .mapToObj(n -> Map.entry("e" + n % 50, new Write(Integer.toString(n / 50))))
                .toList());
    }
}
