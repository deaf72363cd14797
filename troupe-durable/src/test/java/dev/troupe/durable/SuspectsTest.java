package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.CrashGuard;
import dev.troupe.durable.spi.DurableExtension;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** D5: how starts are counted after unclean exits. {@link PoisonTest} has real processes. */
class SuspectsTest extends OnBothStores {
    private final Address run = new Address("run", "r");

    /** Leaves the closed store as if three processes had died while this work was running. */
    private void suspectAfterExits(String type, String id, String work, int starts) {
        store.sql("UPDATE troupe_unclean_exit SET in_a_row = 3, last_commit = 1000000");
        store.sql("INSERT INTO troupe_suspect VALUES (?, ?, ?, ?)", type, id, work, starts);
    }

    @Test
    void aPeriodicTimerThatIsSetAsideEnds() {
        diary.on("set", (ctx, _) -> ctx.every("tick", Duration.ofHours(1), new Diary.Write("tick")));
        diaries.get("a").tell(new Diary.Write("set"));
        read("a");
        durable.close();
        store.sql("UPDATE troupe_timer SET due = 1");
        suspectAfterExits("diary", "a", "timer-" + store.sql("SELECT id FROM troupe_timer"), 4);
        open();

        eventually(() -> assertThat(diaries.deadLetters(0, 10)).hasSize(1));
        assertThat(store.rows("timer")).isZero();
        assertThat(read("a")).isEmpty();
    }

    @Test
    void aResumedPipeCountsAsRunningUntilItsOutcomeIsHandled() {
        call("a", "first");
        durable.close();
        suspectAfterExits("diary", "a", "pipe work", 1);
        var recorded = new CompletableFuture<Long>();
        diary.on(Diary.RECOVERED, (ctx, _) -> ctx.pipe("work", () -> "outcome", (text, _) -> new Diary.Write(text)));
        diary.on("outcome", (_, _) -> recorded.complete(store.sql("SELECT starts FROM troupe_suspect")));
        open();
        read("a");

        assertThat(recorded.join()).isEqualTo(2);
        eventually(() -> assertThat(store.rows("suspect")).isZero());
    }

    @Test
    void backgroundWorkIsNotBlamedWhileASuspectedTurnRunsBesideIt() {
        reopenAsClient();
        diaries.get("a").tell(new Diary.Write("suspect"));
        durable.close();
        suspectAfterExits("diary", "a", "mail-" + store.sql("SELECT id FROM troupe_mail"), 1);
        suspectAfterExits(run.type(), run.id(), "step", 1);
        String stepsStarts = "SELECT starts FROM troupe_suspect WHERE work = 'step'";
        var besideTurn = new CompletableFuture<Long>();
        diary.on("suspect", (_, _) -> besideTurn.complete(store.sql(stepsStarts)));
        durable = Durable.open(system, store.store());

        try (CrashGuard.Permit _ = DurableExtension.of(durable).crashGuard().enter(run, "step")) {
            assertThat(store.sql(stepsStarts)).isEqualTo(2);
            durable.entities(type);
            assertThat(besideTurn.join()).isOne();
            eventually(() -> assertThat(store.sql(stepsStarts)).isEqualTo(2));
        }
    }
}
