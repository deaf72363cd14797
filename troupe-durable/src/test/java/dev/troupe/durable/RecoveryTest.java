package dev.troupe.durable;

import static dev.troupe.AskException.Reason.MAILBOX_FULL;
import static dev.troupe.AskException.Reason.STOPPED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.AskException;
import dev.troupe.durable.Diary.Msg;
import dev.troupe.durable.Diary.Read;
import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import dev.troupe.durable.records.StoredName;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Snapshots, damage (D6), passivation, history and deleting. */
class RecoveryTest extends OnBothStores {
    private void write(int count) {
        numbers(count).forEach(n -> call("a", n));
    }

    private int appliedToRecover(int count) {
        reopen();
        diary.applied.set(0);
        assertThat(read("a")).isEqualTo(numbers(count));
        return diary.applied.get();
    }

    @Test
    void d6_recoveryIsTheLastSnapshotPlusLaterEvents() {
        type = type.snapshotEvery(10);
        reopen();
        numbers(25).stream().map(n -> callAsync(diaries.get("a"), n)).toList().forEach(CompletableFuture::join);

        assertThat(appliedToRecover(25)).isEqualTo(5);
        assertThat(store.rows("snapshot")).isOne();

        type = type.snapshotVersion(2);
        assertThat(appliedToRecover(25)).isEqualTo(25);
        assertThat(appliedToRecover(25)).isZero();
    }

    @Test
    void d1_aSnapshotThatRunsOutOfMemoryDoesNotRepeatItsTurn() {
        var exhausted = new AtomicBoolean();
        diary.initial = () -> new ArrayList<>() {
            @Override
            public Iterator<String> iterator() {
                if (!exhausted.getAndSet(true)) {
                    throw new OutOfMemoryError("as if the state were large");
                }
                return super.iterator();
            }
        };
        type = type.snapshotEvery(1);
        reopen();

        diaries.get("a").tell(new Write("once"));

        assertThat(read("a")).containsExactly("once");
        assertThat(exhausted).isTrue();
    }

    @Test
    void d6_anEmptyOrCorruptSnapshotIsPassedOver() {
        type = type.snapshotEvery(3);
        reopen();
        write(4);
        for (byte[] damage : List.of(new byte[0], new byte[] {1, 2, 3, 4, 5, 6, 7})) {
            store.sql("UPDATE troupe_snapshot SET data = ?", damage);
            assertThat(appliedToRecover(4)).isEqualTo(4);
        }
    }

    @Test
    void d6_aMissingEventStopsOnlyItsEntityAndKeepsItsMail() {
        write(3);
        store.sql("CREATE TABLE kept AS SELECT * FROM troupe_journal WHERE last_seq = 2");
        store.sql("DELETE FROM troupe_journal WHERE last_seq = 2");
        reopen();

        assertThat(diaries.get("a").tell(new Write("3"))).isTrue();
        AskException failure = failure(STOPPED, () -> read("a"));
        assertThat(failure).hasMessageContainingAll("/user/diary/a", "event 2", "missing");
        assertThat(failure.mayHaveRun()).isFalse();
        assertThat(call("b", "fine")).isOne();
        assertThat(Durable.verify(store.store(), type))
                .singleElement()
                .asString()
                .contains("event 2");

        store.sql("INSERT INTO troupe_journal SELECT * FROM kept");
        assertThat(read("a")).isEqualTo(numbers(4));
    }

    @Test
    void d6_aCorruptOrMisplacedEventStopsItsEntityWhichCanStillBeDeleted() {
        write(3);
        store.sql(
                "UPDATE troupe_journal SET data = (SELECT data FROM troupe_journal WHERE last_seq = 1) WHERE last_seq = 3");
        reopen();

        assertThat(failure(STOPPED, () -> read("a"))).hasMessageContainingAll("event 3", "checksum");
        assertThatThrownBy(() -> history("a"))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("event 3");

        diaries.get("a").tell(new Write("waiting"));
        diaries.delete("a");
        assertThat(read("a")).isEmpty();
        assertThat(store.rows("mail") + store.rows("journal")).isZero();
    }

    @Test
    void d6_aJournalThatEndsBeforeItsSnapshotIsMissingEvents() {
        type = type.snapshotEvery(3);
        reopen();
        write(3);
        store.sql("DELETE FROM troupe_journal WHERE last_seq > 1");
        reopen();

        assertThat(failure(STOPPED, () -> read("a"))).hasMessageContaining("events 2 to 3");
        assertThatThrownBy(() -> history("a")).hasMessageContaining("events 2 to 3");
        assertThat(Durable.verify(store.store(), type))
                .singleElement()
                .asString()
                .contains("events 2 to 3");

        type = type.snapshotVersion(2); // it is of no use now, but is still a witness
        reopen();
        assertThat(failure(STOPPED, () -> read("a"))).hasMessageContaining("events 2 to 3");
    }

    @Test
    void d6_verifyFindsALossThatLeavesNoGap() {
        write(3);
        call("deleted", "gone");
        diaries.delete("deleted");
        assertThat(Durable.verify(store.store(), type)).isEmpty();

        store.sql("DELETE FROM troupe_journal WHERE last_seq = 3");
        assertThat(Durable.verify(store.store(), type))
                .singleElement()
                .asString()
                .contains("event 3 of /user/diary/a", "missing");
        store.sql("DELETE FROM troupe_entity");
        assertThat(Durable.verify(store.store(), type))
                .singleElement()
                .asString()
                .contains("missing from troupe_entity");
    }

    @Test
    void d6_anEventWithAnUnknownFieldIsFoundBeforeAndAtRecovery() {
        @StoredName("Written")
        record Changed(String renamed) {}
        write(1);
        EntityType<Msg> next =
                EntityType.of("diary", Msg.class, Changed.class, String.class, () -> new DurableActor<>() {
                    @Override
                    public String initial() {
                        return "";
                    }

                    @Override
                    public String apply(String state, Changed event) {
                        return state;
                    }

                    @Override
                    public void receive(DurableContext<Msg, Changed, String> ctx, Msg message) {}
                });

        assertThat(Durable.verify(store.store(), type)).isEmpty();
        assertThat(Durable.verify(store.store(), next))
                .singleElement()
                .asString()
                .contains("/user/diary/a", "text");
        type = next;
        reopen();
        assertThat(failure(STOPPED, () -> read("a"))).hasMessageContainingAll("event 1", "text");
    }

    @Test
    void mailWaitsWhileRecoveredThrows() {
        diary.on(Diary.RECOVERED, (_, _) -> {
            throw new IOException("not yet");
        });
        diaries.get("a").tell(new Write("waiting"));
        assertThat(failure(STOPPED, () -> read("a"))).hasRootCauseMessage("not yet");

        diary.on(Diary.RECOVERED, (ctx, _) -> ctx.emit(new Written("recovered")));

        assertThat(read("a")).containsExactly("recovered", "waiting");
    }

    @Test
    void anIdleEntityLeavesMemoryAndComesBack() {
        type = type.passivateAfter(Duration.ofMillis(10));
        reopen();
        call("a", "one");

        eventually(() -> assertThat(system.stats().actors()).isZero());

        assertThat(call("a", "two")).isEqualTo(2);
        assertThat(diary.instances).hasValue(2);
    }

    @Test
    void atTheCapOfBusyEntitiesAnAskWaitsAndThenNamesTheSetting() {
        type = type.maxLive(1);
        reopen();
        diary.on("keep", (_, _) -> {});
        var kept = callAsync(diaries.get("a"), "keep");

        AskException full = failure(MAILBOX_FULL, () -> diaries.get("b").ask(Read::new, Duration.ofMillis(50)));
        assertThat(full.getCause()).hasMessageContaining("maxLive");

        kept.cancel(true);
        assertThat(call("b", "room")).isOne();
    }

    @Test
    void stoppingAnEntityLosesNothing() {
        var pending =
                numbers(100).stream().map(n -> callAsync(diaries.get("a"), n)).toList();
        system.poison(diaries.get("a")).join();

        assertThat(pending.getLast().join()).isEqualTo(100);
        assertThat(read("a")).isEqualTo(numbers(100));
    }

    @Test
    void historyComesInPages() {
        numbers(9).stream().map(n -> callAsync(diaries.get("a"), n)).toList().forEach(CompletableFuture::join);

        var page = diaries.history("a", Written.class, 3, 4);

        assertThat(page).extracting(Recorded::seq).containsExactly(4L, 5L, 6L, 7L);
        assertThat(page.getFirst().event()).isEqualTo(new Written("3"));
        assertThat(diaries.history("a", Written.class, 7, 4)).hasSize(2);
        assertThat(diaries.history("a", Written.class, 99, 4)).isEmpty();
        assertThat(history("nobody")).isEmpty();
    }

    @Test
    void deletingRemovesAllOfAnEntitysDataAndNobodyElses() {
        type = type.snapshotEvery(1);
        reopen();
        diary.on("timer", (ctx, _) -> ctx.after("key", Duration.ofDays(1), new Write("tomorrow")));
        diary.on("poison", (_, _) -> {
            throw new IOException();
        });
        diary.on("leave", (ctx, reply) -> {
            ctx.emit(new Written("dropped"));
            ctx.delete();
            reply.send(7);
        });
        for (String id : List.of("a", "b", "stays")) {
            call(diaries.get(id).withId("m"), "old");
            diaries.get(id).tell(new Write("timer"));
            diaries.get(id).tell(new Write("poison"));
        }
        read("stays");

        diaries.delete("a");
        assertThat(call("b", "leave")).isEqualTo(7);
        diaries.delete("never was");

        assertThat(List.of("entity", "journal", "snapshot", "timer", "message_id", "dead_letter"))
                .allSatisfy(table -> assertThat(store.rows(table)).as(table).isOne());
        assertThat(call(diaries.get("a").withId("m"), "new")).isOne();
        reopen();
        assertThat(read("a")).containsExactly("new");
        assertThat(diaries.ids("", 10)).containsExactly("a", "stays");
    }
}
