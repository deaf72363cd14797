package dev.troupe.durable.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.troupe.ActorSystem;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.StateActor;
import dev.troupe.durable.StateContext;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.store.Recovery;
import dev.troupe.fixtures.TestPostgres;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * While another connection holds a snapshot, PostgreSQL keeps every row that has been deleted since. An entity's reads must
 * not walk over them. The test runs those reads again under {@code EXPLAIN}, and counts the pages that they touch.
 */
class HeldSnapshotTest {
    private static final int WRITES = 12_000;

    sealed interface Msg {}

    record Add() implements Msg {}

    record Total(Reply<Long> reply) implements Msg {}

    /** Its message does not reach the mailbox as a copy, so the entity has to read its mail. */
    record Bulky(String content) implements Msg {}

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Read(Query<?> query, Object[] key) {}

    private static final class Counter implements StateActor<Msg, Long> {
        @Override
        public Long initial() {
            return 0L;
        }

        @Override
        public void receive(StateContext<Msg, Long> ctx, Msg message) {
            if (message instanceof Total(var reply)) {
                reply.send(ctx.state());
            } else {
                ctx.set(ctx.state() + 1);
            }
        }
    }

    @AutoClose
    private final TestPostgres schema = TestPostgres.schema();

    private final Queue<Read> reads = new ConcurrentLinkedQueue<>();

    @Test
    void readsTouchNoMorePagesAfterManyWrites() throws SQLException {
        try (var system = ActorSystem.create("test");
                var database = Postgres.pooled(schema.url(), new Properties(), true);
                var report = DriverManager.getConnection(schema.url())) {
            Durable durable = Durable.open(system, new StoreLocation("recorded", _ -> recording(database)));
            DurableEntities<Msg> counters =
                    durable.entities(EntityType.ofState("counter", Msg.class, Long.class, Counter::new));
            report.createStatement().execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
            addTo(counters, 1000, "a", "c"); // so that the indexes have more than one level from the start
            long waking = pagesOfWaking(database, counters, "b1");

            addTo(counters, WRITES, "a", "c");

            assertThat(pagesOfWaking(database, counters, "b2")).isBetween(1L, 2 * waking);
            long allDeletedRows = pages(database, new Read(Recovery.START, new Object[] {"counter", "a", 0L}));
            durable.memoryBudget(1 << 20);
            await().atMost(Duration.ofSeconds(60))
                    .pollInterval(Duration.ofMillis(50))
                    .untilAsserted(() -> {
                        reads.clear();
                        counters.get("a").tell(new Bulky("x".repeat(100_000)));
                        assertThat(counters.get("a").<Long>ask(Total::new)).isPositive();
                        assertThat(pagesOf(database, "a", Mail.PAGE))
                                .as("a busy entity's own mail")
                                .isBetween(1L, allDeletedRows / 5);
                    });
            durable.close();
        }
    }

    private static void addTo(DurableEntities<Msg> counters, int messages, String... ids) {
        counters.tellAll(IntStream.range(0, messages)
                .mapToObj(i -> Map.<String, Msg>entry(ids[i % ids.length], new Add()))
                .toList());
        for (String id : ids) {
            assertThat(counters.get(id).<Long>ask(Total::new, Duration.ofSeconds(60)))
                    .isPositive();
        }
    }

    private long pagesOfWaking(Database database, DurableEntities<Msg> counters, String id) {
        counters.get(id).tell(new Add());
        assertThat(counters.get(id).<Long>ask(Total::new)).isOne();
        return pagesOf(database, id, Recovery.START) + pagesOf(database, id, Mail.PAGE);
    }

    private long pagesOf(Database database, String id, Query<?> query) {
        return reads.stream()
                .filter(read -> read.query().equals(query) && id.equals(read.key()[1]))
                .mapToLong(read -> pages(database, read))
                .max()
                .orElse(0);
    }

    private static long pages(Database database, Read read) {
        Sql sql = read.query().sql();
        List<String> plan = database.session(session -> session.execute(
                "EXPLAIN (ANALYZE, BUFFERS) " + PostgresStatements.read(sql),
                statement -> PostgresStatements.bind(statement, 0, sql, List.<Object[]>of(read.key())),
                statement -> new Row(statement.getResultSet()).readAll(Row::text, Long.MAX_VALUE)));
        String total = plan.stream()
                .filter(line -> line.contains("Buffers:"))
                .findFirst()
                .orElseThrow();
        return Pattern.compile("\\d+")
                .matcher(total)
                .results()
                .map(MatchResult::group)
                .mapToLong(Long::parseLong)
                .sum();
    }

    @SuppressWarnings("unchecked") // the arguments of readSome
    private Database recording(Database database) {
        return (Database) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Database.class}, (_, method, arguments) -> {
                    if (method.getName().equals("readSome")) {
                        ((List<Object[]>) arguments[1])
                                .forEach(key -> reads.add(new Read((Query<?>) arguments[0], key)));
                    }
                    try {
                        Object result = method.invoke(database, arguments);
                        return result instanceof Database reserved ? recording(reserved) : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
