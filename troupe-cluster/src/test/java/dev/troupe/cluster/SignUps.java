package dev.troupe.cluster;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.testing.Nodes;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Projection;
import dev.troupe.durable.Store;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;

/** A process whose threads each insert a row and tell an entity in one transaction, and roll every third one back. */
final class SignUps {
    record Activate(long number) {}

    record Activated(long number) {}

    static final int THREADS = 3;
    static final long NUMBERS_PER_THREAD = 1_000_000;
    static final int ACCOUNTS = 5;
    static final Duration LEASE = Duration.ofSeconds(1);
    static final EntityType<Activate> TYPE =
            EntityType.of("account", Activate.class, Activated.class, Long.class, Account::new);

    private static final String SQLITE = "jdbc:sqlite:";

    private SignUps() {}

    private static final class Account implements DurableActor<Activate, Activated, Long> {
        @Override
        public Long initial() {
            return 0L;
        }

        @Override
        public Long apply(Long count, Activated event) {
            return count + 1;
        }

        @Override
        public void receive(DurableContext<Activate, Activated, Long> ctx, Activate message) {
            ctx.emit(new Activated(message.number()));
        }
    }

    static Durable open(ActorSystem system, String url, boolean inCluster) {
        Store store =
                url.startsWith(SQLITE) ? Store.sqlite(Path.of(url.substring(SQLITE.length()))) : Store.postgres(url);
        return inCluster
                ? Cluster.builder(system, store, Nodes.ANY_PORT)
                        .lease(LEASE)
                        .join()
                        .durable()
                : Durable.open(system, store, LEASE);
    }

    static Connection connect(String url) throws SQLException {
        return DriverManager.getConnection(url.startsWith(SQLITE) ? url + "?busy_timeout=60000" : url);
    }

    /** Copies the events into a table with no key. */
    static Projection project(Durable durable, String url) {
        var source = (DataSource) Proxy.newProxyInstance(
                SignUps.class.getClassLoader(), new Class<?>[] {DataSource.class}, (_, _, _) -> connect(url));
        return durable.projectInTransaction(
                "copy",
                TYPE,
                Activated.class,
                source,
                (sql, row) -> insert(sql, "projected", row.event().number()));
    }

    static void signUp(Durable durable, Connection transaction, long number) throws SQLException {
        insert(transaction, "sign_up", number);
        durable.within(
                transaction,
                () -> durable.client(TYPE).get("a" + number % ACCOUNTS).tell(new Activate(number)));
    }

    private static void insert(Connection connection, String table, long number) throws SQLException {
        try (var statement = connection.createStatement()) {
            statement.execute("INSERT INTO " + table + " VALUES (" + number + ")");
        }
    }

    /** Takes the JDBC URL, whether to join a cluster, and the process's number. */
    public static void main(String[] arguments) {
        String url = arguments[0];
        Durable durable = open(ActorSystem.create("shop"), url, Boolean.parseBoolean(arguments[1]));
        durable.entities(TYPE);
        var _ = project(durable, url);
        for (int thread = 0; thread < THREADS; thread++) {
            long first = (Long.parseLong(arguments[2]) * THREADS + thread) * NUMBERS_PER_THREAD;
            Thread.ofPlatform().start(() -> signUpForEver(durable, url, first));
        }
    }

    private static void signUpForEver(Durable durable, String url, long first) {
        try (Connection transaction = connect(url)) {
            transaction.setAutoCommit(false);
            for (long number = first; ; number++) {
                signUp(durable, transaction, number);
                if (number % 3 == 0) {
                    transaction.rollback();
                } else {
                    transaction.commit();
                    System.out.println("committed " + number);
                }
                LockSupport.parkNanos(2_000_000); // SQLite's write lock is not fair
            }
        } catch (SQLException | RuntimeException e) {
            System.out.println("failed " + e);
        }
    }
}
