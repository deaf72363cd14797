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
import dev.troupe.durable.Recorded;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.ChildJvm;
import dev.troupe.fixtures.TestPostgres;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

/** Projections and followers that read what other nodes, and other releases, have written. */
class ReadersTest {
    private static final Duration LONG = Duration.ofSeconds(60);
    private static final EntityType<Pay> OLD = type(Old.Paid.class, new Old.Paid(1));
    private static final EntityType<Pay> NEW = type(New.Paid.class, new New.Paid(1, "EUR"));

    record Pay(Reply<Integer> reply) {}

    interface Old {
        record Paid(long cents) {}
    }

    interface New {
        record Paid(long cents, String currency) {}
    }

    private final TestPostgres schema = TestPostgres.schema();
    private final List<ActorSystem> systems = new ArrayList<>();
    private final List<String> seen = new CopyOnWriteArrayList<>();

    @AfterEach
    void close() {
        systems.forEach(ActorSystem::close);
        schema.close();
    }

    /** C5. */
    @Test
    void aProjectionWaitsVisiblyAtANewerEventAndGoesToANodeThatCanReadIt() {
        Projection older = join("older").projectOnDisk("paid", OLD, Old.Paid.class, _ -> seen.add("older"));
        older.awaitCaughtUp(LONG);
        Durable newer = join("newer");
        pay(newer, NEW);
        eventually(() -> assertThat(older.status().problem().orElse("")).contains("a newer release wrote"));

        newer.projectOnDisk(
                "paid", NEW, New.Paid.class, paid -> seen.add(paid.event().currency()));

        assertThat(older.awaitCaughtUp(LONG)).isTrue();
        assertThat(seen).containsExactly("EUR");
        assertThat(older.status().problem()).isEmpty();
        assertThat(older.status().runner().orElseThrow()).contains("newer");
    }

    @Test
    void c5AnOlderNodesHistoryAndFollowerSkipNewFields() {
        pay(join("newer"), NEW);
        var older = join("older").client(OLD);

        assertThat(older.history("a", Old.Paid.class, 0, 10).getFirst().event()).isEqualTo(new Old.Paid(1));
        assertThat(older.follow("a", Old.Paid.class, 0).next().event()).isEqualTo(new Old.Paid(1));
    }

    @Test
    void aProjectorThatHangsOnAnotherNodesEventShowsInTheStatusThere() {
        var released = new CountDownLatch(1);
        join("runner")
                .projectOnDisk("paid", OLD, Old.Paid.class, _ -> released.await())
                .awaitCaughtUp(LONG);
        Durable writer = join("writer");
        Projection standby = writer.projectOnDisk("paid", OLD, Old.Paid.class, _ -> {});

        pay(writer, OLD);

        eventually(() -> assertThat(standby.status().problem().orElse("")).contains("has not returned"));
        released.countDown();
        eventually(() -> assertThat(standby.status().state()).isEqualTo(Projection.State.CAUGHT_UP));
    }

    @Test
    void aFollowerOnAnotherNodeMissesNothingThroughAMoveAndEndsAtADeletion() {
        var follower = join("web").client(OLD).follow("a", Old.Paid.class, 0);
        var offsets = new CopyOnWriteArrayList<Long>();
        var ended = CompletableFuture.runAsync(
                () -> follower.stream().map(Recorded::seq).forEach(offsets::add), Thread.ofVirtual()::start);
        Durable first = join("first");
        IntStream.range(0, 20).forEach(_ -> pay(first, OLD));
        first.close();
        Durable second = join("second");
        IntStream.range(0, 20).forEach(_ -> pay(second, OLD));

        eventually(() -> assertThat(offsets)
                .isEqualTo(LongStream.rangeClosed(1, 40).boxed().toList()));
        second.entities(OLD).delete("a");

        assertThat(ended).succeedsWithin(LONG);
    }

    /** D11. The paused runner holds the lock on the one row that its successor must update. */
    @Test
    void aTransactionalRunnerThatIsPausedPastItsLeaseNeitherCommitsNorHoldsUpItsSuccessor() throws SQLException {
        try (var db = source(schema.url()).getConnection();
                var sql = db.createStatement()) {
            sql.execute("CREATE TABLE total AS SELECT 0 AS cents");
            try (var sleeper = ChildJvm.start(Slow.class, schema.url())) {
                sleeper.await("in the transaction");
                sleeper.pause();
                Projection successor = join("successor")
                        .projectInTransaction("total", OLD, Old.Paid.class, source(schema.url()), ReadersTest::add);
                assertThat(successor.awaitCaughtUp(LONG)).isTrue();

                sleeper.resume();
                sleeper.send("go on");
                sleeper.await("closed");
            }
            try (var total = sql.executeQuery("SELECT cents FROM total")) {
                assertThat(total.next() ? total.getLong(1) : 0).isEqualTo(10);
            }
        }
    }

    /** Has ten events, and waits in the third for a line of input. */
    static final class Slow {
        private Slow() {}

        public static void main(String[] args) throws InterruptedException {
            Durable durable = join(ActorSystem.create("slow"), args[0], Duration.ofSeconds(2));
            IntStream.range(0, 10).forEach(_ -> pay(durable, OLD));
            var woken = new CountDownLatch(1);
            Projection projection = durable.projectInTransaction(
                    "total", OLD, Old.Paid.class, source(args[0]), (transaction, event) -> {
                        add(transaction, event);
                        if (event.seq() == 3 && woken.getCount() > 0) {
                            System.out.println("in the transaction");
                            IO.readln();
                            woken.countDown();
                        }
                    });
            woken.await();
            projection.close();
            System.out.println("closed");
        }
    }

    private static void add(Connection transaction, Projected<Old.Paid> paid) throws SQLException {
        try (var add = transaction.prepareStatement("UPDATE total SET cents = cents + ?")) {
            add.setLong(1, paid.event().cents());
            add.executeUpdate();
        }
    }

    private static <E> EntityType<Pay> type(Class<E> events, E event) {
        return EntityType.of("account", Pay.class, events, Integer.class, () -> new DurableActor<>() {
            @Override
            public Integer initial() {
                return 0;
            }

            @Override
            public Integer apply(Integer count, E paid) {
                return count + 1;
            }

            @Override
            public void receive(DurableContext<Pay, E, Integer> ctx, Pay pay) {
                ctx.emit(event);
                pay.reply().send(ctx.state());
            }
        });
    }

    private Durable join(String name) {
        systems.add(ActorSystem.builder(name).stuckAfter(Duration.ofMillis(200)).build());
        return join(systems.getLast(), schema.url(), Duration.ofSeconds(6));
    }

    private static Durable join(ActorSystem system, String url, Duration lease) {
        return Cluster.builder(system, Store.postgres(url), new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .lease(lease)
                .join()
                .durable();
    }

    private static DataSource source(String url) {
        var source = new PGSimpleDataSource();
        source.setUrl(url);
        return source;
    }

    private static void pay(Durable durable, EntityType<Pay> type) {
        durable.entities(type).get("a").<Integer>ask(Pay::new);
    }

    private static void eventually(ThrowingRunnable assertion) {
        Awaitility.await().atMost(LONG).pollInterval(Duration.ofMillis(10)).untilAsserted(assertion);
    }
}
