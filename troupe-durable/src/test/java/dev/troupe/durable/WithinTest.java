package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.durable.Diary.Write;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** D10: what is sent within a JDBC transaction commits or rolls back with it. */
class WithinTest extends OnBothStores {
    private final List<Connection> connections = new ArrayList<>();

    private record Managed(Connection connection) implements OpenTransaction {
        @Override
        public void afterCompletion(Runnable action) {}
    }

    @AfterEach
    @Override
    void closeAll() {
        for (Connection connection : connections) {
            try {
                connection.close();
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }
        super.closeAll();
    }

    private Connection begin(String url) throws SQLException {
        Connection connection = DriverManager.getConnection(url);
        connections.add(connection);
        connection.setAutoCommit(false);
        return connection;
    }

    /** The application's connection does not have Troupe's schema on its search path. */
    private Connection begin() throws SQLException {
        return begin(store.url().replaceFirst("[?&]currentSchema=.*", ""));
    }

    private void tell(Connection transaction, String id, String text) {
        assertThat(durable.within(transaction, () -> diaries.get(id).tell(new Write(text))))
                .isTrue();
    }

    @Test
    void d10_onlyWhatCommitsTakesEffectAndInOrder() throws SQLException {
        Connection transaction = begin();
        tell(transaction, "a", "rolled back");
        transaction.rollback();
        tell(transaction, "a", "first");
        var savepoint = transaction.setSavepoint();
        tell(transaction, "a", "undone");
        transaction.rollback(savepoint);
        durable.within(
                transaction,
                () -> diaries.tellAll(numbers(1500).stream()
                        .map(n -> Map.entry("a", new Write(n)))
                        .toList()));
        assertThat(history("a")).isEmpty();

        transaction.commit();

        eventually(() -> assertThat(history("a")).hasSize(1501));
        assertThat(history("a")).startsWith("first").endsWith(numbers(1500).toArray(String[]::new));
        assertThat(store.rows("intake")).isZero();
    }

    @Test
    void d10_laterSendsFollowWhatHasBeenCommitted() throws SQLException {
        Connection transaction = begin();
        for (int i = 0; i < 60; i += 3) {
            tell(transaction, "a", Integer.toString(i));
            transaction.commit();
            if (i % 2 == 0) {
                diaries.get("a").tell(new Write(Integer.toString(i + 1)));
            } else {
                call("a", Integer.toString(i + 1));
            }
            call("a", Integer.toString(i + 2));
        }
        assertThat(read("a")).isEqualTo(numbers(60));
    }

    @Test
    void d4_aMessageIdCountsOnceAcrossTransactions() throws SQLException {
        Connection transaction = begin();
        for (int i = 0; i < 2; i++) {
            durable.within(transaction, () -> diaries.get("a").withId("once").tell(new Write("paid")));
            transaction.commit();
        }
        diaries.get("a").withId("once").tell(new Write("paid"));
        assertThat(read("a")).containsExactly("paid");
    }

    @Test
    void d10_whatCommitsAfterTheStoreHasClosedComesFirstAtTheNextOpen() throws SQLException {
        Connection transaction = begin();
        if (kind == TestStore.Kind.POSTGRES) {
            tell(transaction, "a", "first");
            durable.close();
            transaction.commit();
        } else { // there an open transaction would hold up the close
            store.sql("CREATE TRIGGER stuck BEFORE DELETE ON troupe_intake BEGIN SELECT RAISE(ABORT, 'stuck'); END");
            tell(transaction, "a", "first");
            transaction.commit();
            durable.close();
            store.sql("DROP TRIGGER stuck");
        }
        assertThatThrownBy(() -> tell(transaction, "a", "closed")).isInstanceOf(StoreException.class);
        assertThat(store.rows("intake")).isOne();

        open();

        assertThat(call("a", "second")).isEqualTo(2);
    }

    @Test
    void d10_aNodeThatWasDeclaredDeadStillDeliversInOrder() throws SQLException {
        Connection transaction = begin();
        store.sql("DELETE FROM troupe_node");
        tell(transaction, "a", "0");
        transaction.commit();
        tell(transaction, "a", "1");
        transaction.commit();

        eventually(() -> assertThat(history("a")).isEqualTo(numbers(2)));
    }

    @Test
    void waitingForWhatIsNotCommittedThrowsAtOnce() throws SQLException {
        Connection transaction = begin();
        durable.within(transaction, () -> {
            diaries.get("a").tell(new Write("uncommitted"));
            assertThatIllegalStateException()
                    .isThrownBy(() -> read("a"))
                    .withMessageContainingAll("/user/diary/a", "Commit first");
            if (kind == TestStore.Kind.SQLITE) {
                assertThatIllegalStateException().isThrownBy(() -> read("b")).withMessageContaining("one writer");
                assertThatIllegalStateException()
                        .isThrownBy(() -> durable.outsideTransaction(
                                () -> diaries.get("b").tell(new Write("now"))));
            } else {
                durable.outsideTransaction(() -> diaries.get("b").tell(new Write("now")));
                assertThat(read("b")).containsExactly("now");
            }
        });
    }

    @Test
    void d10_anOpenTransactionHoldsUpNobodyElseOnPostgresAndOnlyDelaysOthersOnSqlite() throws SQLException {
        Connection slow = begin();
        tell(slow, "a", "slow");
        CompletableFuture<Integer> other = CompletableFuture.supplyAsync(() -> call("a", "other"));
        if (kind == TestStore.Kind.POSTGRES) {
            assertThat(other.join()).isOne();
            Connection quick = begin();
            tell(quick, "a", "quick");
            quick.commit();
            assertThat(read("a")).containsExactly("other", "quick");
        }

        slow.commit();

        other.join();
        assertThat(read("a")).containsOnlyOnce("slow", "other");
    }

    @Test
    void aSecondWithinKnowsWhatTheSameTransactionHasSent() throws SQLException {
        Connection transaction = begin();
        tell(transaction, "a", "uncommitted");
        assertThatIllegalStateException().isThrownBy(() -> durable.within(transaction, () -> read("a")));
        if (kind == TestStore.Kind.SQLITE) {
            assertThatIllegalStateException()
                    .isThrownBy(() ->
                            durable.within(transaction, () -> diaries.sink().flush()));
            assertThatThrownBy(() -> diaries.get("b").tell(new Write("after within")))
                    .hasMessageContaining("commit it first");
        } else {
            transaction.commit();
            assertThat(durable.within(transaction, () -> read("a"))).containsExactly("uncommitted");
        }
    }

    @Test
    void aProjectorOnTheStoresDatabaseSendsWithinItsTransactionAndNeverWaitsForItself() {
        var source = (DataSource) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {DataSource.class},
                (_, _, _) -> DriverManager.getConnection(store.url()));
        call("a", "first");
        var _ = durable.projectInTransaction("echo", type, Diary.Written.class, source, (sql, row) -> {
            if (row.id().equals("a")) {
                if (kind == TestStore.Kind.SQLITE) {
                    assertThatIllegalStateException().isThrownBy(() -> read("b"));
                }
                tell(sql, "b", "echo");
            }
        });
        eventually(() -> assertThat(history("b")).containsExactly("echo"));
    }

    @Test
    void d10_aSmallTransactionFollowsALargeOneToTheSameEntity() throws SQLException {
        Connection transaction = begin();
        numbers(1200).forEach(n -> tell(transaction, "a", n));
        transaction.commit();
        tell(transaction, "a", "1200");
        tell(transaction, "b", "shares a transaction");
        transaction.commit();
        tell(transaction, "b", "follows that");
        tell(transaction, "c", "unrelated");
        transaction.commit();

        assertThat(read("c")).containsExactly("unrelated");
        assertThat(read("b")).containsExactly("shares a transaction", "follows that");
        assertThat(read("a")).isEqualTo(numbers(1201));
    }

    @Test
    void aConnectionInAutocommitOrToAnotherDatabaseIsRefused() throws SQLException {
        Connection autocommit = begin();
        autocommit.setAutoCommit(true);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tell(autocommit, "a", "x"))
                .withMessageContaining("autocommit");

        for (Connection other : otherDatabases()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> tell(other, "a", "x"))
                    .withMessageContaining("another database");
            assertThat(other.createStatement().execute("SELECT 1"))
                    .as("its transaction goes on")
                    .isTrue();
        }
    }

    private List<Connection> otherDatabases() throws SQLException {
        Connection file = begin("jdbc:sqlite:" + directory.resolve("other.db"));
        return kind == TestStore.Kind.SQLITE
                ? List.of(file, begin("jdbc:sqlite::memory:"))
                : List.of(file, begin(store.url().replaceFirst("(//[^/]*/)[^?]*", "$1template1")));
    }

    @Test
    void aFrameworksTransactionThatBeginsInsideOutsideTransactionIsJoined() throws SQLException {
        var open = new ArrayList<OpenTransaction>();
        Thread application = Thread.currentThread();
        durable.joinTransactions(() -> application.equals(Thread.currentThread()) ? open : List.of());
        Connection transaction = begin();

        durable.outsideTransaction(() -> {
            open.add(new Managed(transaction));
            diaries.get("a").tell(new Write("rolled back"));
            transaction.rollback();
            open.clear();
        });

        assertThat(read("a")).isEmpty();
    }

    @Test
    void anAskNeedNotWaitForWhatASavepointHasTakenBack() throws SQLException {
        Connection transaction = begin();
        var savepoint = transaction.setSavepoint();
        tell(transaction, "a", "undone");
        transaction.rollback(savepoint);

        if (kind == TestStore.Kind.POSTGRES) {
            assertThat(durable.within(transaction, () -> read("a"))).isEmpty();
        } else {
            assertThatIllegalStateException()
                    .isThrownBy(() -> durable.within(transaction, () -> read("a")))
                    .withMessageContaining("one writer");
        }
    }

    @Test
    void aFrameworksTransactionIsJoinedIfItIsOnTheStoresDatabase() throws SQLException {
        var open = new ArrayList<OpenTransaction>();
        otherDatabases().forEach(other -> open.add(new Managed(other)));
        Thread application = Thread.currentThread();
        durable.joinTransactions(() -> application.equals(Thread.currentThread()) ? open : List.of());
        diaries.get("a").tell(new Write("separate"));
        assertThat(read("a")).containsExactly("separate");

        Connection transaction = begin();
        open.add(new Managed(transaction));
        diaries.get("a").tell(new Write("rolled back"));
        assertThatIllegalStateException().isThrownBy(() -> read("a"));
        transaction.rollback();
        diaries.get("a").tell(new Write("joined"));
        transaction.commit();
        open.clear();

        assertThat(read("a")).containsExactly("separate", "joined");
    }
}
