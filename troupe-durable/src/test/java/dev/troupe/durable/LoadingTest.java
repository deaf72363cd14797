package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Pid;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.Diary.Msg;
import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.Placement;
import dev.troupe.durable.spi.Settlement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What loading an entity may and may not do to its timers, its deletion and the start of background work. */
class LoadingTest extends OnBothStores {
    private final Duration hour = Duration.ofHours(1);

    @Test
    void d1_aTimerSetInRecoveredDoesNotSwallowTheOneThatIsDue() {
        diary.on(Diary.RECOVERED, (ctx, _) -> ctx.after("tick", hour, new Write("tick")));
        call("a", "first");
        durable.close();
        store.sql("UPDATE troupe_timer SET due = 1");
        open();

        eventually(() -> assertThat(history("a")).containsExactly("first", "tick"));
        assertThat(store.sql("SELECT due FROM troupe_timer")).isGreaterThan(System.currentTimeMillis());
    }

    @Test
    void aDeadlineThatRecoveredSetsAgainFiresOnce() {
        diary.on("hold", (ctx, _) -> ctx.after("expire", hour, new Write("expired")));
        diaries.get("a").tell(new Write("hold"));
        call("a", "held");
        durable.close();
        store.sql("UPDATE troupe_timer SET due = 1");
        diary.on(Diary.RECOVERED, (ctx, _) -> ctx.at("expire", Instant.EPOCH, new Write("expired")));
        open();

        eventually(() -> assertThat(store.rows("timer")).isZero());
        assertThat(history("a")).containsExactly("held", "expired");
    }

    @Test
    void aTimerWhoseTimeHasPassedFiresAtOnce() {
        diary.on("set", (ctx, _) -> {
            ctx.after("after", hour.negated(), new Write("after"));
            ctx.at("at", Instant.MIN, new Write("at"));
        });
        diaries.get("a").tell(new Write("set"));

        eventually(() -> assertThat(history("a")).containsExactlyInAnyOrder("after", "at"));
    }

    @Test
    void aLateWakeUpDoesNotReviveADeletedEntity() {
        diary.on(Diary.RECOVERED, (ctx, _) -> ctx.emit(new Diary.Written("revived")));
        call("a", "first");
        diaries.delete("a");
        diaries.delete("never lived");
        DurableExtension node = DurableExtension.of(durable);
        node.hosts()
                .getFirst()
                .local("a")
                .deliver(
                        new Envelope(new Placement.WakeUp(node.horizon()), null),
                        Target.NEVER_FULL,
                        ThreadContext.current());
        Settlement.ofTell(diaries.get("a"), "behind the wake-up", new Write(""), Pid::ask);

        assertThat(diaries.ids("", 10)).isEmpty();
        assertThat(diary.instances).hasValue(1);
        assertThat(read("a")).containsExactly("revived");
    }

    @Test
    void d1_anInterruptFlagLeftByADeletingHandlerIsNoCrash() {
        diary.on("pay", (ctx, _) -> {
            ctx.entity(type, "payee").tell(new Write("paid"));
            ctx.delete();
            Thread.currentThread().interrupt();
        });
        diaries.get("a").tell(new Write("pay"));

        assertThat(read("a")).isEmpty();
        assertThat(read("payee")).containsExactly("paid");
        assertThat(system.stats().failed()).isZero();
    }

    @Test
    void nothingStartsByItselfWhileRecoveryIsDeferred() {
        reopenAsClient();
        diaries.get("a").tell(new Write("old"));
        diaries.get("asked").tell(new Write("old"));
        try (Durable.Deferral _ = Durable.deferRecovery(system)) {
            reopen();
            diaries.get("b").tell(new Write("new"));

            assertThat(read("asked")).containsExactly("old");
            assertThat(store.rows("mail")).isEqualTo(2);
        }
        eventually(() -> assertThat(store.rows("mail")).isZero());
    }

    @Test
    void pipedWorkWaitsForATypeThatIsRegisteredLater() {
        EntityType<Msg> later = diary.type("later");
        var asking = new CompletableFuture<Thread>();
        diary.on("ask", (ctx, _) -> {
            Pid<Msg> other = ctx.entity(later, "x");
            ctx.pipe(
                    "ask",
                    () -> {
                        asking.complete(Thread.currentThread());
                        return call(other, "asked");
                    },
                    (answer, error) -> new Write(answer + " " + error));
        });
        diaries.get("a").tell(new Write("ask"));
        eventually(() -> assertThat(asking.join().getState()).isIn(Thread.State.WAITING, Thread.State.TIMED_WAITING));
        durable.entities(later);

        eventually(() -> assertThat(history("a")).containsExactly("1 null"));
    }

    @Test
    void d3_tellAllSendsEachMessageOfASlowFeedAsItComes() {
        diaries.tellAll((Iterable<Map.Entry<String, Write>>) () -> numbers(3).stream()
                .map(n -> {
                    eventually(() -> assertThat(history("a")).hasSize(Integer.parseInt(n)));
                    return Map.entry("a", new Write(n));
                })
                .iterator());

        assertThat(read("a")).isEqualTo(numbers(3));
    }

    @Test
    void d6_verifyComparesSnapshotsWithAReplay() {
        type = type.snapshotEvery(2);
        reopen();
        numbers(3).forEach(n -> call("a", n));
        assertThat(Durable.verify(store.store(), type)).isEmpty();

        diary.initial = () -> new ArrayList<>(List.of("a new meaning"));
        assertThat(Durable.verify(store.store(), type))
                .singleElement()
                .asString()
                .contains("/user/diary/a", "snapshotVersion");
        assertThat(Durable.verify(store.store(), type.snapshotVersion(2))).isEmpty();
    }
}
