package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixtures.ScratchPostgres;
import dev.troupe.fixtures.TcpProxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A primary with a synchronous standby, which is away for a while and then takes over. */
class ReplicationTest extends WithDiaries {
    private static final String WAITING_COMMITS =
            "FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND pid IN (SELECT pid FROM pg_locks WHERE relation = 'troupe_receipt'::regclass AND mode = 'RowExclusiveLock')";

    @Test
    void d3_nothingIsAcknowledgedUntilItIsReplicatedAndTheNodeFollowsThePrimary() {
        try (var primary = ScratchPostgres.start();
                var standby = primary.synchronousStandby();
                var proxy = TcpProxy.to(primary.url())) {
            store = new TestStore(primary.url(), () -> {});
            durable = Durable.open(system, Store.postgres(proxy.reroute(primary.url())), LONG);
            diaries = durable.entities(type);
            call("a", "first");

            standby.crash();
            CompletableFuture<Integer> second = callAsync(diaries.get("a"), "second");
            long waiting = awaitWaitingCommit(0);
            cutsLeaveOneBackend(proxy, waiting);

            store.sql(
                    "SELECT pg_cancel_backend(?::int)::int", waiting); // the commit is now visible, on the primary only
            waiting = awaitWaitingCommit(waiting);
            long confirmation = store.sql("SELECT backend_xid::text::bigint " + WAITING_COMMITS);
            store.sql(
                    "SELECT pg_cancel_backend(?::int)::int", waiting); // this time its client sees the server's warning
            eventually(() -> assertThat(store.sql("SELECT max(backend_xid::text::bigint) " + WAITING_COMMITS))
                    .isGreaterThan(confirmation));
            assertThat(second).isNotDone();

            standby.resume();
            assertThat(second.join()).isEqualTo(2);

            // The old primary turns read-only, and the address follows the new one only later.
            standby.promote();
            store.sql("ALTER SYSTEM SET default_transaction_read_only = on");
            store.sql("SELECT pg_reload_conf()::int");
            eventually(() -> assertThat(store.sql("SELECT current_setting('transaction_read_only')::bool::int"))
                    .isOne());
            CompletableFuture<Integer> third = callAsync(diaries.get("a"), "third");
            proxy.moveTo(new InetSocketAddress(InetAddress.getLoopbackAddress(), standby.port()));

            assertThat(third.join()).isEqualTo(3);
            assertThat(history("a")).containsExactly("first", "second", "third");
            durable.close();
        }
    }

    private long awaitWaitingCommit(long other) {
        String pid = "SELECT max(pid) " + WAITING_COMMITS + " AND pid <> " + other;
        eventually(() -> assertThat(store.sql(pid)).isPositive());
        return store.sql(pid);
    }

    private void cutsLeaveOneBackend(TcpProxy proxy, long waiting) {
        for (int cut = 0; cut < 3; cut++) {
            long since = store.sql("SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint");
            proxy.cut();
            eventually(() -> assertThat(store.sql(
                            "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'troupe' AND query LIKE '%COMMIT'"
                                    + " AND extract(epoch FROM backend_start) * 1e6 > ?",
                            since))
                    .isPositive());
            assertThat(store.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"))
                    .isZero();
            assertThat(awaitWaitingCommit(0)).isEqualTo(waiting);
        }
    }
}
