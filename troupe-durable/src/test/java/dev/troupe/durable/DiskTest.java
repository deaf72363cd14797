package dev.troupe.durable;

import static dev.troupe.AskException.Reason.UNREACHABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import dev.troupe.durable.spi.DurableExtension;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A full disk, and what keeps the disk from filling. */
class DiskTest extends OnBothStores {
    private static final String LARGE = "x".repeat(200_000);

    /** SQLite really runs out of pages. PostgreSQL raises the error that it has for a full disk. */
    private void fillTheDisk() {
        if (kind == TestStore.Kind.SQLITE) {
            limitPages(store.sql("PRAGMA page_count"));
        } else {
            store.sql("""
                    CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql
                    AS $$ BEGIN RAISE disk_full USING MESSAGE = 'the disk is full'; END $$""");
            for (String table : List.of("troupe_journal", "troupe_mail", "troupe_snapshot")) {
                store.sql("CREATE TRIGGER full_disk BEFORE INSERT ON " + table
                        + " FOR EACH ROW EXECUTE FUNCTION full_disk()");
            }
        }
    }

    private void freeTheDisk() {
        if (kind == TestStore.Kind.SQLITE) {
            limitPages(1_000_000);
        } else {
            store.sql("DROP FUNCTION full_disk CASCADE");
        }
    }

    private void limitPages(long pages) {
        DurableExtension.of(durable).database().session(session -> session.update("PRAGMA max_page_count = " + pages));
    }

    @Test
    void aFullDiskFailsWritesClearlyAndLeavesTheStoreWhole() {
        call("a", "before");
        fillTheDisk();

        assertThat(failure(UNREACHABLE, () -> call(diaries.get("a").withId("m"), LARGE)))
                .hasMessageContainingAll("was not stored", "disk is full");
        assertThat(diaries.get("a").tell(new Write(LARGE))).isFalse();
        assertThat(system.deadLetters().recent().getLast().cause()).hasMessageContaining("disk is full");
        assertThatThrownBy(() -> diaries.tellAll(List.of(Map.entry("a", new Write(LARGE)))))
                .hasMessageContainingAll("The first 0 messages are stored", "disk is full");
        assertThat(read("a")).containsExactly("before");

        freeTheDisk();
        assertThat(call(diaries.get("a").withId("m"), LARGE)).isEqualTo(2);
        reopen();
        assertThat(read("a")).containsExactly("before", LARGE);
    }

    @Test
    void mailThatMeetsAFullDiskIsHandledOnceWhenThereIsRoom() {
        var attempts = new AtomicInteger();
        diary.on("grow", (ctx, _) -> {
            attempts.incrementAndGet();
            ctx.emit(new Written(LARGE));
        });
        reopenAsClient();
        diaries.tellAll(List.of(Map.entry("a", new Write("grow")), Map.entry("a", new Write("after"))));
        fillTheDisk();
        durable.entities(type);
        eventually(() -> assertThat(attempts).hasValueGreaterThan(5));

        freeTheDisk();

        eventually(() -> assertThat(history("a")).containsExactly(LARGE, "after"));
        assertThat(diaries.deadLetters(0, 1)).isEmpty();
    }

    @Test
    void aSnapshotThatFindsNoRoomIsNotTriedByEveryLoad() {
        call("a", LARGE);
        type = type.snapshotEvery(1);
        reopen();
        fillTheDisk();

        var _ = catchThrowable(() -> read("a")); // it may be lost with the snapshot
        assertThat(read("a")).containsExactly(LARGE);

        freeTheDisk();
        call("a", "after");
        eventually(() -> assertThat(store.rows("snapshot")).isOne());
    }

    @Test
    void aBulkLoadStopsAtTheFirstBadMessageAndCountsWhatIsStored() {
        var messages = List.of(
                Map.entry("a", new Write("good")), Map.entry("", new Write("bad")), Map.entry("a", new Write("late")));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> diaries.tellAll(messages))
                .withMessageContaining("first 1 messages");

        assertThat(read("a")).containsExactly("good");
    }

    @Test
    void whatIsNoLongerNeededIsPrunedAndIdleStateGetsASnapshot() {
        type = type.rememberIds(Duration.ofMillis(1)).snapshotEvery(Duration.ofMillis(1));
        reopen();
        for (String n : numbers(40)) {
            diaries.get("gone " + n).withId(n).tell(new Write(n));
            diaries.delete("gone " + n);
        }
        call(diaries.get("a").withId("m"), "stays");

        eventually(() -> {
            assertThat(store.rows("message_id") + store.rows("mail")).isZero();
            assertThat(store.rows("receipt")).isLessThan(20);
            assertThat(store.rows("snapshot")).isOne();
            assertThat(store.rows("feed")).isOne();
        });
        assertThat(call(diaries.get("a").withId("m"), "the id has expired")).isEqualTo(2);
    }
}
