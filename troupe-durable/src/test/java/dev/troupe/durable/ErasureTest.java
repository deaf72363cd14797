package dev.troupe.durable;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** D13: a deleted entity leaves no row. */
class ErasureTest extends OnBothStores {
    private static final String MARKER = "221b-baker-street";

    /** Returns the tables in which any column holds the marker. */
    private Set<String> tablesWithMarker() throws SQLException {
        var found = new TreeSet<String>();
        try (var connection = DriverManager.getConnection(store.url());
                var tables = connection
                        .getMetaData()
                        .getTables(null, connection.getSchema(), "troupe%", new String[] {"TABLE"})) {
            while (tables.next()) {
                String table = tables.getString("TABLE_NAME");
                try (var statement = connection.createStatement();
                        var rows = statement.executeQuery("SELECT * FROM " + table)) {
                    while (rows.next()) {
                        for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                            Object value = rows.getObject(column);
                            if ((value instanceof byte[] bytes ? new String(bytes, UTF_8) : String.valueOf(value))
                                    .contains(MARKER)) {
                                found.add(table);
                            }
                        }
                    }
                }
            }
        }
        return found;
    }

    @Test
    void noTableKeepsAMarkerThatWasPlantedEverywhere() throws SQLException {
        type = type.snapshotEvery(1)
                .index("first", Diary.Entries.class, entries -> entries.texts().getFirst());
        reopen();
        var behind = new CountDownLatch(1);
        Projection projection = durable.projectOnDisk("slow", type, Diary.Written.class, _ -> behind.await());
        diary.on("crash " + MARKER, (_, _) -> {
            throw new IllegalStateException(MARKER);
        });
        diary.on("timer", (ctx, _) -> ctx.after(MARKER, Duration.ofDays(30), new Diary.Write(MARKER)));
        DurablePid<Diary.Msg> entity = diaries.get(MARKER);
        call(entity, MARKER);
        entity.tell(new Diary.Write("crash " + MARKER));
        entity.tell(new Diary.Write("timer"));
        entity.withId(MARKER).ask(Diary.Read::new);
        DurableEntities<Twins.Msg> twins = durable.entities(Twins.INDEXED);
        Twins.update(twins, "twin", MARKER);
        store.sql("INSERT INTO troupe_suspect VALUES ('diary', '" + MARKER + "', 'load', 1)");
        assertThat(tablesWithMarker())
                .contains(
                        "troupe_entity",
                        "troupe_journal",
                        "troupe_snapshot",
                        "troupe_timer",
                        "troupe_message_id",
                        "troupe_dead_letter",
                        "troupe_index_entry");

        entity.tell(new Diary.Write(MARKER));
        diaries.delete(MARKER);
        twins.delete("twin");
        behind.countDown();

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        eventually(() -> {
            assertThat(tablesWithMarker()).isEmpty();
            assertThat(store.sql("SELECT count(*) FROM troupe_feed WHERE length(entries) > 0"))
                    .isZero();
        });
    }

    private Set<Long> numbersInFeed() throws SQLException {
        var numbers = new TreeSet<Long>();
        try (var connection = DriverManager.getConnection(store.url());
                var statement = connection.createStatement();
                var rows = statement.executeQuery("SELECT entries FROM troupe_feed")) {
            while (rows.next()) {
                for (var entries = ByteBuffer.wrap(rows.getBytes(1)); entries.hasRemaining(); entries.getLong()) {
                    numbers.add(entries.getLong());
                }
            }
        }
        return numbers;
    }

    @Test
    void feedRowsThatOthersNeedForgetAnEntityThoughItsProcessEndedAtOnce() throws SQLException {
        var shared = "SELECT count(*) FROM troupe_feed WHERE length(entries) > 16";
        int rounds = 0;
        for (; rounds < 3 || store.sql(shared) == 0; rounds++) {
            numbers(20).stream()
                    .map(id -> callAsync(diaries.get(id), "written"))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
        long stays = store.sql("SELECT number FROM troupe_entity WHERE entity = '7'");
        numbers(20).stream().filter(id -> !id.equals("7")).forEach(diaries::delete);
        reopen();

        eventually(() -> {
            assertThat(numbersInFeed()).contains(stays).isSubsetOf(0L, stays);
            assertThat(store.sql("SELECT count(*) FROM troupe_erased")).isZero();
        });
        var seen = new CopyOnWriteArrayList<String>();
        Projection late = durable.projectInMemory("late", type, Diary.Written.class, event -> seen.add(event.id()));
        assertThat(late.awaitCaughtUp(LONG)).isTrue();
        assertThat(seen).hasSize(rounds).containsOnly("7");
    }
}
