package dev.troupe.durable;

import static dev.troupe.AskException.Reason.FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import dev.troupe.durable.spi.Address;
import java.io.IOException;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Every version must open the stores in {@code format-1}. They are dumps of what {@link #main} wrote, and must never be
 * written again: a new format gets a new directory.
 */
class FormatTest extends WithDiaries {
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";

    private static final Duration CENTURY = Duration.ofDays(100 * 365);

    private final EntityType<Specimen.Keep> jars =
            Specimen.type(diary.applied::incrementAndGet).snapshotEvery(1).rememberIds(CENTURY);

    private Specimen keepOnce() {
        var specimen = Specimen.of(diaries.get("é\0"));
        return durable.entities(jars)
                .get("jar")
                .withId("once")
                .ask(reply -> new Specimen.Keep(specimen, new byte[] {1}, reply));
    }

    /** Fills the empty store at a JDBC URL with a row of every kind. */
    public static void main(String[] arguments) {
        var writer = new FormatTest();
        writer.store = new TestStore(arguments[0], () -> {});
        writer.type = writer.type.snapshotEvery(3).rememberIds(CENTURY);
        writer.diary.on("poison", (_, _) -> {
            throw new IOException("boom");
        });
        writer.diary.on("timers", (ctx, _) -> {
            ctx.every("century", CENTURY, new Write("century"));
            ctx.after("due", Duration.ofSeconds(10), new Write("rang"));
        });
        writer.diary.on("no", (_, reply) -> reply.fail(new IllegalStateException("no funds")));
        writer.open();
        writer.keepOnce();
        failure(FAILED, () -> call(writer.diaries.get("refusal").withId("r"), "no"));
        numbers(4).forEach(n -> call(writer.diaries.get("é\0").withId(n), n));
        writer.diaries.get("dead").tell(new Write("poison"));
        writer.diaries.get("timers").tell(new Write("timers"));
        List.of("dead", "timers").forEach(writer::read);
        call(writer.diaries.get("gone"), "seen");
        try (Projection copy = writer.durable.projectOnDisk("copy", writer.type, Written.class, _ -> {})) {
            assertThat(copy.awaitCaughtUp(LONG)).isTrue();
        }
        call(writer.diaries.get("gone"), "unseen");
        writer.diaries.delete("gone");
        writer.reopenAsClient();
        writer.system.traced(TRACE, () -> writer.diaries.get("mail").withId("m").tell(new Write("trace")));
        writer.closeAll();
    }

    @ParameterizedTest
    @EnumSource
    void aStoreOfFormat1Opens(TestStore.Kind kind) throws IOException, SQLException {
        store = kind.create(directory);
        try (var dump = getClass()
                        .getResourceAsStream("/format-1/" + kind.name().toLowerCase(Locale.ROOT) + ".sql");
                var connection = DriverManager.getConnection(store.url());
                var statement = connection.createStatement()) {
            statement.executeUpdate(new String(dump.readAllBytes(), UTF_8));
        }
        store.sql("UPDATE troupe_timer SET due = 1 WHERE name = 'due'"); // whatever this machine's date is
        diary.on("trace", (ctx, _) -> ctx.emit(new Written(ctx.messageId() + " " + ctx.traceId())));
        assertThat(store.sql("SELECT shard FROM troupe_mail")).isEqualTo(Address.shardOf("mail"));
        assertThat(Durable.verify(store.store(), type, jars)).isEmpty();
        open();

        var copied = new CopyOnWriteArrayList<String>();
        Projection copy = durable.projectOnDisk(
                "copy",
                type,
                Written.class,
                row -> copied.add(row.id() + " " + row.seq() + " " + row.event().text()));
        assertThat(copy.awaitCaughtUp(LONG)).isTrue();
        assertThat(copied)
                .as("a deleted entity's event, just past the position")
                .startsWith("gone 2 unseen");
        eventually(() -> assertThat(history("timers")).containsExactly("rang"));
        assertThat(read("mail")).containsExactly("m " + TRACE);
        diary.applied.set(0);
        assertThat(read("é\0")).isEqualTo(numbers(4));
        assertThat(diary.applied).as("events after the snapshot").hasValue(1);
        assertThat(call(diaries.get("é\0").withId("1"), "1"))
                .as("the first reply")
                .isEqualTo(2);
        assertThat(diaries.redeliver(diaries.deadLetters(0, 1).getFirst().id())).isTrue();
        assertThat(read("dead")).containsExactly("poison");
        assertThat(store.rows("timer")).isOne();
        assertThat(failure(FAILED, () -> call(diaries.get("refusal").withId("r"), "no")))
                .hasMessageContaining("no funds");

        var specimen = Specimen.of(diaries.get("é\0"));
        diary.applied.set(0);
        assertThat(keepOnce()).as("the first reply").isEqualTo(specimen);
        assertThat(durable.entities(jars).get("jar").<Specimen>ask(reply -> new Specimen.Keep(null, null, reply)))
                .as("the state")
                .isEqualTo(specimen);
        assertThat(diary.applied)
                .as("no second effect, but a replay: format 1 did not say which version of the event a snapshot saw")
                .hasValue(1);
        assertThat(durable.entities(jars).history("jar", Specimen.class, 0, 9))
                .extracting(Recorded::event)
                .containsExactly(specimen);
    }
}
