package dev.troupe.durable;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Every version must open the stores in {@code format-1}. They were written by {@link #main}, and must never be written
 * again: a new format gets a new directory.
 */
class FormatTest extends WithDiaries {
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";

    /** Fills the empty store at a JDBC URL with a row of every kind. */
    public static void main(String[] arguments) {
        var writer = new FormatTest();
        writer.store = new TestStore(arguments[0], () -> {});
        writer.type = writer.type.snapshotEvery(3).rememberIds(Duration.ofDays(100 * 365));
        writer.diary.on("poison", (_, _) -> {
            throw new IOException("boom");
        });
        writer.diary.on("timers", (ctx, _) -> {
            ctx.every("century", Duration.ofDays(100 * 365), new Write("century"));
            ctx.after("due", Duration.ofSeconds(10), new Write("rang"));
        });
        writer.open();
        numbers(4).forEach(n -> call(writer.diaries.get("é\0").withId(n), n));
        writer.diaries.get("dead").tell(new Write("poison"));
        writer.diaries.get("timers").tell(new Write("timers"));
        List.of("dead", "timers").forEach(writer::read);
        writer.reopenAsClient();
        writer.system.traced(TRACE, () -> writer.diaries.get("mail").withId("m").tell(new Write("trace")));
        writer.closeAll();
    }

    @ParameterizedTest
    @EnumSource
    void aStoreOfFormat1Opens(TestStore.Kind kind) throws IOException {
        store = kind.create(directory);
        try (var stored = getClass()
                .getResourceAsStream(kind == TestStore.Kind.SQLITE ? "/format-1/store.db" : "/format-1/store.sql")) {
            if (kind == TestStore.Kind.SQLITE) {
                Files.copy(stored, directory.resolve("store.db"));
            } else {
                store.sql(new String(stored.readAllBytes(), UTF_8));
            }
        }
        store.sql("UPDATE troupe_timer SET due = 1 WHERE name = 'due'"); // whatever this machine's date is
        diary.on("trace", (ctx, _) -> ctx.emit(new Written(ctx.messageId() + " " + ctx.traceId())));
        assertThat(Durable.verify(store.store(), type)).isEmpty();
        open();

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
    }
}
