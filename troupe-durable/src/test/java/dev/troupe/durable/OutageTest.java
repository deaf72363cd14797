package dev.troupe.durable;

import static dev.troupe.AskException.Reason.UNREACHABLE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Diary.Read;
import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.runtime.DurableRuntime;
import dev.troupe.fixtures.TcpProxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** PostgreSQL out of reach, or no longer this node's. */
class OutageTest extends WithDiaries {
    private TcpProxy proxy;

    @BeforeEach
    void openThroughAProxy() {
        store = TestStore.Kind.POSTGRES.create(directory);
        proxy = TcpProxy.to(store.url());
        durable = Durable.open(system, Store.postgres(proxy.reroute(store.url())));
        diaries = durable.entities(type);
        call("a", "first");
    }

    @AfterEach
    @Override
    void closeAll() {
        proxy.heal();
        super.closeAll();
        proxy.close();
    }

    @Test
    void d2_theActorRunsAheadWhileEvenItsReadOnlyRepliesWait() {
        proxy.freeze();
        var writes =
                numbers(100).stream().map(n -> callAsync(diaries.get("a"), n)).toList();
        CompletableFuture<List<String>> read = diaries.get("a").askAsync(Read::new, LONG);

        eventually(() -> assertThat(system.stats().handled()).isEqualTo(102));
        assertThat(writes).noneMatch(CompletableFuture::isDone);
        assertThat(read).isNotDone();

        proxy.cut();
        proxy.heal();
        assertThat(read.join()).hasSize(101);
        assertThat(history("a")).isEqualTo(read.join());
    }

    @Test
    void aCommitThatTakesLongerThanTheStatementTimeoutLands() {
        durable.close();
        store.sql(
                "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1.2); RETURN NULL; END'");
        store.sql("CREATE TRIGGER slow AFTER DELETE ON troupe_journal FOR EACH STATEMENT EXECUTE FUNCTION slow()");
        durable = Durable.open(system, Store.postgres(store.url() + "&options=-c%20statement_timeout%3D1000"));
        diaries = durable.entities(type);

        diaries.delete("a");
        assertThat(store.rows("journal")).isZero();
    }

    @Test
    void anOutageSlowsSendersInsteadOfFillingMemory() {
        String megabyte = "x".repeat(1 << 20);
        proxy.refuse();
        var writes = numbers(30).stream()
                .map(_ -> callAsync(diaries.get("a"), megabyte))
                .toList();

        eventually(() -> assertThat(system.stats().handled()).isEqualTo(17));
        assertThat(diaries.get("b").tell(new Write("no room"), Duration.ZERO)).isFalse();
        assertThat(system.stats().handled()).isEqualTo(17);

        proxy.heal();
        assertThat(writes.getLast().join()).isEqualTo(31);
        assertThat(read("b")).isEmpty();
    }

    @Test
    void d3_anInterruptedTellIsFalseIfItWasNotStoredAndThrowsIfNobodyKnows() throws Exception {
        proxy.loseRepliesTo(request -> {
            boolean commit = new String(request, ISO_8859_1).contains("in flight");
            return commit || proxy.lostReplies() > 0;
        });
        var unknown = new CompletableFuture<Throwable>();
        Thread sender = Thread.startVirtualThread(
                () -> unknown.complete(catchThrowable(() -> diaries.get("a").tell(new Write("in flight")))));
        eventually(() -> assertThat(proxy.lostReplies()).isPositive());

        Thread.currentThread().interrupt();
        assertThat(diaries.get("a").tell(new Write("queued"))).isFalse();
        assertThat(Thread.interrupted()).isTrue();
        sender.interrupt();
        assertThat(unknown.get()).isInstanceOf(StoreException.class).hasMessageContaining("may or may not be stored");

        proxy.heal();
        eventually(() -> assertThat(read("a")).containsExactly("first", "in flight"));
    }

    @Test
    void d2_d7_aNodeThatWasDeclaredDeadNeitherAnswersNorWritesUntilItHasTheStoreAgain() {
        proxy.freeze();
        store.sql("DELETE FROM troupe_node");
        try (var other = ActorSystem.create("successor")) {
            var successor =
                    Durable.open(other, store.store(), Duration.ofSeconds(2)).entities(diary.type("diary"));
            call(successor.get("a"), "second");
            proxy.heal();

            failure(UNREACHABLE, () -> read("a"));
            assertThat(failure(UNREACHABLE, () -> call("a", "stale"))).hasMessageContaining("not stored");
            assertThat(diaries.get("a").tell(new Write("stale"))).isFalse();
        }

        eventually(
                () -> assertThat(DurableRuntime.of(durable).node().committer().isJoined())
                        .isTrue());
        assertThat(read("a")).containsExactly("first", "second");
    }

    @Test
    void aDatabaseThatHasLostCommitsIsReadAfresh() {
        call("a", "lost in a failover");
        store.sql("DELETE FROM troupe_journal WHERE last_seq = 2");
        store.sql("DELETE FROM troupe_receipt WHERE n = (SELECT max(n) FROM troupe_receipt)");

        failure(UNREACHABLE, () -> call("a", "on top of what was lost"));

        eventually(
                () -> assertThat(DurableRuntime.of(durable).node().committer().isJoined())
                        .isTrue());
        assertThat(call("a", "second")).isEqualTo(2);
    }

    @Test
    void aServerThatIsDownFailsTheOpenWithoutShowingThePassword() {
        proxy.refuse();

        assertThatThrownBy(
                        () -> Durable.open(system, Store.postgres(proxy.reroute(store.url()) + "&sslpassword=hunter2")))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("Cannot connect to jdbc:postgresql://127.0.0.1")
                .hasMessageNotContaining("hunter2");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Store.postgres("postgres://user:hunter2@db/shop"))
                .withMessageNotContaining("hunter2");
    }
}
