package dev.troupe.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Projected;
import dev.troupe.durable.Projection;
import dev.troupe.durable.Projector;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.ChildJvm;
import dev.troupe.fixtures.TestPostgres;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Projections on several nodes. */
class ProjectionsTest {
    private static final Duration LONG = Duration.ofSeconds(60);
    private static final EntityType<Tick> TYPE =
            EntityType.of("counter", Tick.class, Ticked.class, Integer.class, Counter::new);

    record Tick(Reply<Integer> reply) {}

    record Ticked() {}

    static final class Counter implements DurableActor<Tick, Ticked, Integer> {
        @Override
        public Integer initial() {
            return 0;
        }

        @Override
        public Integer apply(Integer count, Ticked event) {
            return count + 1;
        }

        @Override
        public void receive(DurableContext<Tick, Ticked, Integer> ctx, Tick tick) {
            ctx.emit(new Ticked());
            tick.reply().send(ctx.state());
        }
    }

    private final TestPostgres schema = TestPostgres.schema();
    private final List<ActorSystem> systems = new ArrayList<>();
    private final List<String> seen = new CopyOnWriteArrayList<>();

    @AfterEach
    void close() {
        systems.forEach(ActorSystem::close);
        schema.close();
    }

    @Test
    void oneNodeRunsItAnyCanRebuildItAndAnotherGoesOnWhenThatOneLeaves() {
        Durable first = join("first").durable();
        Durable second = join("second").durable();
        project(first, noting("first")).awaitCaughtUp(LONG);
        Projection standby = project(second, noting("second"));
        tick(second, "a");
        standby.awaitCaughtUp(LONG);

        standby.rebuild();
        standby.awaitCaughtUp(LONG);
        first.close();
        tick(second, "a");

        assertThat(standby.awaitCaughtUp(LONG)).isTrue();
        assertThat(seen).containsExactly("first reset", "first 1", "first reset", "first 1", "second 2");
        assertThat(standby.status().runner().orElseThrow()).contains("second");
    }

    /** The id begins afresh on the older node, whose entity numbers are the lower. */
    @Test
    void everyNodeRunsOneInMemoryAndVersionsRiseAcrossADeleteAndAMove() {
        Durable older = join("older").durable();
        Durable newer = join("newer").durable();
        Projection there = newer.projectInMemory("ticks", TYPE, Ticked.class, _ -> {});
        Projection here = older.projectInMemory("ticks", TYPE, Ticked.class, event -> seen.add(event.version()));
        tick(newer, "a");
        tick(newer, "a");
        here.awaitCaughtUp(LONG);
        there.awaitCaughtUp(LONG);
        assertThat(there.status().handled()).isEqualTo(2);

        newer.entities(TYPE).delete("a");
        newer.close();
        tick(older, "a");

        assertThat(here.awaitCaughtUp(LONG)).isTrue();
        assertThat(seen).hasSize(3).isSorted().doesNotHaveDuplicates();
    }

    /** A trigger holds the first commit open, with its id drawn, while the other node commits and is projected. */
    @Test
    void aTransactionThatCommitsLateIsNotSkipped() throws SQLException {
        Cluster first = join("first");
        Cluster second = join("second");
        first.durable().entities(TYPE);
        second.durable().entities(TYPE);
        Projection projection = project(second.durable(), event -> seen.add(event.id()));
        List<String> ids = IntStream.range(0, 40).mapToObj(n -> "e" + n).toList();
        await().until(() -> first.shards("counter").size() == 256
                && first.shards("counter").values().stream().distinct().count() == 2);
        try (var blocker = DriverManager.getConnection(schema.url());
                var sql = blocker.createStatement()) {
            sql.execute("""
                    CREATE SEQUENCE commits;
                    CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                      IF nextval('commits') = 1 THEN PERFORM pg_advisory_xact_lock(hashtext(current_schema())); END IF;
                      RETURN NULL;
                    END $$;
                    CREATE TRIGGER hold AFTER INSERT ON troupe_feed FOR EACH ROW EXECUTE FUNCTION hold();
                    SELECT pg_advisory_lock(hashtext(current_schema()))""");
            var late = first.durable().client(TYPE).get("late").<Integer>askAsync(Tick::new, LONG);
            await().until(() -> {
                try (var drawn = sql.executeQuery("SELECT is_called FROM commits")) {
                    return drawn.next() && drawn.getBoolean(1);
                }
            });
            ids.forEach(id -> first.durable().client(TYPE).get(id).<Integer>askAsync(Tick::new, LONG));
            await().until(() -> projection.status().handled() > 0);
            assertThat(late).isNotDone();
            assertThat(seen).doesNotContain("late");
        }

        await().until(() -> seen.size() == 41);
        assertThat(seen).containsAll(ids).contains("late");
    }

    /** C2. */
    @Test
    void aRunnerThatWasPausedPastItsLeaseFinishesAtMostItsOneEvent() {
        try (var sleeper = ChildJvm.start(Slow.class, schema.url())) {
            sleeper.await("saw 3");
            sleeper.pause();
            Projection projection = project(join("successor").durable(), event -> seen.add("" + event.seq()));
            assertThat(projection.awaitCaughtUp(LONG)).isTrue();
            assertThat(seen).endsWith("9", "10");

            sleeper.resume();
            sleeper.send("go on");
            sleeper.await("closed");

            assertThat(sleeper.lines())
                    .filteredOn(line -> line.startsWith("saw"))
                    .last()
                    .isEqualTo("saw 3");
            assertThat(projection.status().handled()).isEqualTo(10);
            assertThat(projection.status().runner().orElseThrow()).contains("successor");
        }
    }

    /** Has ten events, and waits in the third for a line of input. */
    static final class Slow {
        private Slow() {}

        public static void main(String[] args) throws InterruptedException {
            Durable durable = join(ActorSystem.create("slow"), args[0], Duration.ofSeconds(1))
                    .durable();
            IntStream.range(0, 10).forEach(_ -> tick(durable, "a"));
            var woken = new CountDownLatch(1);
            Projection projection = project(durable, event -> {
                System.out.println("saw " + event.seq());
                if (event.seq() == 3) {
                    IO.readln();
                    woken.countDown();
                }
            });
            woken.await();
            projection.awaitCaughtUp(LONG);
            projection.close();
            System.out.println("closed");
        }
    }

    private Projector<Ticked> noting(String node) {
        return new Projector<>() {
            @Override
            public void handle(Projected<Ticked> event) {
                seen.add(node + " " + event.seq());
            }

            @Override
            public void reset() {
                seen.add(node + " reset");
            }
        };
    }

    private Cluster join(String name) {
        systems.add(ActorSystem.create(name));
        return join(systems.getLast(), schema.url(), Duration.ofSeconds(6));
    }

    private static Cluster join(ActorSystem system, String url, Duration lease) {
        return Cluster.builder(system, Store.postgres(url), new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .lease(lease)
                .join();
    }

    private static Projection project(Durable durable, Projector<Ticked> projector) {
        return durable.projectOnDisk("ticks", TYPE, Ticked.class, projector);
    }

    private static void tick(Durable durable, String id) {
        durable.entities(TYPE).get(id).<Integer>ask(Tick::new);
    }

    private static ConditionFactory await() {
        return Awaitility.await().atMost(LONG).pollInterval(Duration.ofMillis(10));
    }
}
