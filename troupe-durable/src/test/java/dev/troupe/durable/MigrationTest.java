package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.StoreLocation;
import dev.troupe.durable.store.Migrations;
import dev.troupe.fixtures.ChildJvm;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The migration from format 1 never runs under a node of 0.1.0, and is all or nothing. */
class MigrationTest extends WithDiaries {
    private static final String NOW = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint";
    private static final String JOIN_OF_0_1 =
            "INSERT INTO troupe_node (holder, solo, beat_at, lease_ms) VALUES (?, 0, %s, ?)";

    private long format() {
        return store.sql("SELECT version FROM troupe_format WHERE module = 'durable'");
    }

    @Test
    void aLiveNodeOfTheOlderReleaseIsNamedAndNothingChanges() throws Exception {
        store = TestStore.Kind.POSTGRES.restoreFormat1(directory);
        store.sql(JOIN_OF_0_1.formatted(NOW), "the old shop", 3_600_000);

        var opening = CompletableFuture.runAsync(this::open);
        eventually(() -> {
            store.sql("UPDATE troupe_node SET beat_at = " + NOW);
            assertThat(opening).isDone();
        });

        assertThatThrownBy(opening::join)
                .cause()
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll("older Troupe", "the old shop");
        assertThat(format()).isOne();
    }

    @Test
    void theLeaseOfAKilledNodeIsWaitedOutAndThenItCannotJoinAgain() throws Exception {
        store = TestStore.Kind.POSTGRES.restoreFormat1(directory);
        store.sql(JOIN_OF_0_1.formatted(NOW), "killed", 500);

        open();

        assertThat(read("é\0")).isEqualTo(numbers(4));
        assertThatThrownBy(() -> store.sql(JOIN_OF_0_1.formatted(NOW), "it checked the format too early", 5000))
                .hasMessageContaining("troupe_0_1_cannot_share_this_store");
    }

    @ParameterizedTest
    @EnumSource
    void aKillInTheMiddleLeavesFormat1Whole(TestStore.Kind kind) throws Exception {
        store = kind.restoreFormat1(directory);
        try (var migrator = ChildJvm.start(MigrationTest.class, store.url())) {
            migrator.await("uncommitted");
        }
        assertThat(format()).isOne();

        open();

        assertThat(format()).isEqualTo(2);
        assertThat(read("é\0")).isEqualTo(numbers(4));
        assertThat(store.sql("SELECT count(*) FROM troupe_message_id WHERE scope = 'format-1'"))
                .isPositive();
    }

    /** Runs the migration's statements, and stops before their commit. */
    public static void main(String[] arguments) {
        Database real = StoreLocation.of(TestStore.at(arguments[0])).opener().apply("migrator");
        Migrations.migrate((Database) Proxy.newProxyInstance(
                Database.class.getClassLoader(),
                new Class<?>[] {Database.class},
                (_, _, work) -> real.exclusively(session -> {
                    ((Database.Work<?>) work[0]).run(session);
                    System.out.println("uncommitted");
                    while (true) {
                        LockSupport.park();
                    }
                })));
    }
}
