package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Backoff;
import dev.troupe.fixtures.TestPostgres;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** D11: a transactional step's SQL takes effect exactly once, or if the step fails, never. */
class TransactionStepTest extends BothStoresTestBase {
    private final AtomicInteger lostCommits = new AtomicInteger();
    private DataSource source;

    @BeforeEach
    void createLedger() throws SQLException {
        update("CREATE TABLE ledger (entry text)");
        source = sourceOf(url());
    }

    @SuppressWarnings("ReferenceEquality")
    private DataSource sourceOf(String url) {
        return proxy(DataSource.class, (self, method, arguments) -> switch (method.getName()) {
            case "getConnection" -> losingAnswers(DriverManager.getConnection(url));
            case "equals" -> self == arguments[0];
            case "hashCode" -> 0;
            default -> throw new UnsupportedOperationException(method.getName());
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    /** Commits, and then throws for as many commits as {@link #lostCommits} says. */
    private Connection losingAnswers(Connection real) {
        return proxy(Connection.class, (_, method, arguments) -> {
            try {
                Object result = method.invoke(real, arguments);
                if (method.getName().equals("commit") && lostCommits.getAndUpdate(n -> Math.max(0, n - 1)) > 0) {
                    throw new SQLException("Connection reset", "08006");
                }
                return result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    private Step<String> book(Step.Action then) {
        return Step.transaction("book", String.class, source, transaction -> {
                    try (var insert = transaction.createStatement()) {
                        insert.executeUpdate("INSERT INTO ledger VALUES ('booked')");
                    }
                    effects.add("book");
                    then.run("");
                    return "entry " + effects.size();
                })
                .undo((_, entry) -> effects.add("undo " + entry));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aCommitWhoseAnswerIsLostIsFoundByTheRetryOrBeforeTheStepFails(int lost) throws SQLException {
        Run<String> run =
                start((flow, _) -> flow.run(book(_ -> lostCommits.set(lost)).retry(2, Backoff.none())));

        assertThat(run.result(PATIENCE)).isEqualTo("entry 1");
        assertThat(rows("ledger")).isOne();
    }

    @Test
    void aStepThatThrowsLeavesNothingAndItsKeyIsRefused() throws SQLException {
        Run<String> run = start((flow, _) -> flow.run(book(_ -> {
            throw new IOException("no such account");
        })));

        assertThat(failureOf(run).causedBy(IOException.class)).isTrue();
        assertThat(effects).containsExactly("book", "undo Optional.empty");
        assertThat(rows("ledger")).isZero();
        assertThat(select("SELECT refused FROM troupe_step_result")).containsExactly("1");
    }

    @Test
    void aSerializationFailureIsRetriedWithinTheAttempt() throws SQLException {
        Run<String> run = start((flow, _) -> flow.run(book(_ -> {
            if (effects.size() < 3) {
                throw new SQLException("could not serialize access", "40001");
            }
        })));

        assertThat(run.result(PATIENCE)).isEqualTo("entry 3");
        assertThat(run.status().steps().getFirst().attemptCount()).isOne();
        assertThat(rows("ledger")).isOne();
    }

    @Test
    void theUndoOfAStepThatWaitsForItsRetryLearnsThatItHadCommitted() {
        Run<String> run =
                start((flow, _) -> flow.run(book(_ -> lostCommits.set(1)).retry(2, (_, _) -> DAYS)));
        awaitWaitingAt(run, "book");

        run.cancel();

        assertThat(failureOf(run).isCancelled()).isTrue();
        assertThat(effects).containsExactly("book", "undo Optional[entry 1]");
    }

    /** D13. */
    @Test
    void continueAsDropsTheResultsSoFar() throws SQLException {
        Run<String> run = start((flow, round) ->
                round.length() < 8 ? flow.continueAs(flow.run(book(_ -> {})).isEmpty() ? "" : round + "+") : "done");

        assertThat(run.result(PATIENCE)).isEqualTo("done");
        assertThat(rows("ledger")).isEqualTo(3);
        await().until(() -> rows("troupe_step_result") == 0);
    }

    @Test
    void aTellFromTheWorkDoesNotWaitForTheWorksOwnLock() {
        Purses purses = Purses.on(durable);
        Run<String> run = start((flow, _) -> flow.run(book(_ -> purses.get("p").tell(new Purses.Tip(7)))));

        assertThat(run.result(PATIENCE)).isEqualTo("entry 1");
        await().until(() -> purses.bookings("p").equals(List.of(7L)));
    }

    /** D13. */
    @Test
    void deletingTheRunDeletesItsResultsAlsoAfterARestart() throws SQLException {
        Workflow<String, String> method = (flow, _) -> flow.run(book(_ -> {}));
        start(method).result(PATIENCE);
        restart();

        assertThat(register(method).get("run").delete()).isTrue();

        assertThat(rows("troupe_step_result")).isZero();
        assertThat(rows("ledger")).isOne();
    }

    /** D13. */
    @Test
    void resultsGoWithTheirRunAfterAReleaseHasRemovedTheStep() throws SQLException {
        String otherUrl = "jdbc:sqlite:" + directory.resolve("other.db");
        Step<Integer> elsewhere = Step.transaction("elsewhere", Integer.class, sourceOf(otherUrl), _ -> 1);
        start((flow, _) -> flow.run(book(_ -> {})) + flow.run(elsewhere)).result(PATIENCE);
        restart();
        Workflows<String, String> released =
                register((flow, input) -> input.equals("later") ? "" + flow.run(elsewhere) : "");

        assertThat(released.get("run").delete()).isTrue();
        assertThat(rows("troupe_step_result")).as("in the store's database").isZero();

        released.start("later", "later").result(PATIENCE);
        try (var other = DriverManager.getConnection(otherUrl + "?busy_timeout=60000");
                var count = other.prepareStatement("SELECT count(*) FROM troupe_step_result")) {
            await().until(() -> {
                try (var result = count.executeQuery()) {
                    return result.next() && result.getInt(1) == 1; // that of the later run
                }
            });
        }
    }

    /** D13. */
    @Test
    void aStepThatOutlastsTheDeletionOfItsRunCommitsNothing() throws SQLException {
        var other = TestPostgres.schema(); // on SQLite, the deletion would wait for the step's transaction
        source = sourceOf(other.url());
        try (other;
                var connection = source.getConnection();
                var statement = connection.createStatement()) {
            statement.execute("CREATE TABLE ledger (entry text)");
            deleteDuringTheStep();
            statement.execute("BEGIN; LOCK ledger; COMMIT"); // waits for the end of the step's transaction
            assertThat(statement
                            .executeQuery("SELECT 1 FROM ledger UNION SELECT 1 FROM troupe_step_result")
                            .next())
                    .isFalse();
        }
    }

    /** D10. */
    @Test
    void aRunHasAStatusAsSoonAsItsStartIsCommitted() throws SQLException {
        Workflows<String, String> workflow = register((_, input) -> input);
        try (var transaction = DriverManager.getConnection(url())) {
            transaction.setAutoCommit(false);
            for (String id : List.of("a", "b", "c", "d")) {
                Run<String> run = durable.within(transaction, () -> workflow.start(id, "input"));
                transaction.commit();
                assertThat(run.status().state()).isEqualTo(RunState.COMPLETED);
            }
        }
    }

    private void deleteDuringTheStep() {
        var deleted = new CompletableFuture<Void>();
        var ended = new CompletableFuture<Void>();
        Workflows<String, String> workflow = register((flow, _) -> flow.run(book(_ -> {
            deleted.join();
            var _ = Thread.interrupted(); // as code that swallows its interrupt does
            ended.complete(null);
        })));
        workflow.start("run", "input");
        await().until(() -> effects.contains("book"));

        durable.client(workflow.type()).delete("run");
        deleted.complete(null);
        ended.join();
    }
}
