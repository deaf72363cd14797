package dev.troupe.workflow;

import static dev.troupe.workflow.WorkflowTestBase.PATIENCE;
import static dev.troupe.workflow.WorkflowTestBase.await;
import static dev.troupe.workflow.WorkflowTestBase.awaitState;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.ActorSystem;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Projected;
import dev.troupe.durable.Projection;
import dev.troupe.durable.SqlProjector;
import dev.troupe.durable.StateActor;
import dev.troupe.durable.StateContext;
import dev.troupe.durable.Store;
import dev.troupe.durable.records.Skippable;
import dev.troupe.workflow.Purses.Credit;
import dev.troupe.workflow.Purses.Debit;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.sqlite.SQLiteDataSource;

/**
 * An application that stores something of each kind that Troupe 0.2.0 has. Its {@link #main} wrote the stores in {@code
 * format-2}, and {@link Format2Test} goes on with them.
 */
final class Format2Application {
    static final Duration CENTURY = Duration.ofDays(100 * 365);

    static final EntityType<TwinMessage> TWINS = EntityType.ofState("twin", TwinMessage.class, Twin.class, Device::new)
            .index("status", Twin.class, Twin::status)
            .rememberIds(CENTURY);

    /** The writer only sends to these, so their mail stays in the store. */
    static final EntityType<TwinMessage> SPARES =
            EntityType.ofState("spare", TwinMessage.class, Twin.class, Device::new);

    static final EntityType<Purses.Message> PURSES = Purses.TYPE.snapshotEvery(1);

    record Twin(String status, int reports, @Skippable String note) {}

    sealed interface TwinMessage {}

    record Report(String status) implements TwinMessage {}

    record Count(Reply<Integer> reports) implements TwinMessage {}

    record Refuse(Reply<Void> done) implements TwinMessage {}

    private static final class Device implements StateActor<TwinMessage, Twin> {
        @Override
        public Twin initial() {
            return new Twin("new", 0, "");
        }

        @Override
        public void receive(StateContext<TwinMessage, Twin> ctx, TwinMessage message) {
            switch (message) {
                case Report(String status) -> {
                    ctx.set(new Twin(status, ctx.state().reports() + 1, "é"));
                    ctx.at("silence", ctx.now().plus(CENTURY), new Report("silent"));
                }
                case Count(var reports) -> reports.send(ctx.state().reports());
                case Refuse(var done) -> {
                    ctx.set(new Twin("refusing", ctx.state().reports() + 1, ""));
                    done.fail(new IllegalStateException("offline", new IOException("no route")));
                }
            }
        }
    }

    final Purses purses;
    final DurableEntities<TwinMessage> twins;
    final Limiter bank;
    final Workflows<String, String> jobs;
    final Workflows<Integer, String> subscriptions;
    final Schedule yearly;

    private final Durable durable;
    private final DataSource source;
    private final boolean writing;
    private final CountDownLatch hung = new CountDownLatch(2);

    /** While it is writing, some steps hang or fail. Otherwise they succeed. */
    Format2Application(Durable durable, String url, boolean writing) {
        this.durable = durable;
        this.writing = writing;
        source = dataSource(url);
        purses = new Purses(durable.entities(PURSES));
        twins = durable.entities(TWINS);
        bank = Limiter.register(
                durable, Limit.named("bank").concurrent(1).concurrentPerKey(1).rate(100, Duration.ofDays(365)));
        jobs = Workflows.register(durable, "job", String.class, String.class, this::job);
        subscriptions = Workflows.register(durable, "subscription", Integer.class, String.class, this::subscription);
        yearly = jobs.schedule("yearly", Cron.of("@yearly", ZoneId.of("America/Santiago")), _ -> "ended");
    }

    /** Takes the JDBC URL of an empty store, fills it and halts. */
    public static void main(String[] arguments) throws InterruptedException, SQLException {
        String url = arguments[0];
        Store store = url.startsWith("jdbc:sqlite:")
                ? Store.sqlite(Path.of(url.substring("jdbc:sqlite:".length())))
                : Store.postgres(url);
        var application = new Format2Application(Durable.open(ActorSystem.create("old"), store), url, true);
        application.writeEntities();
        application.writeRuns();
        application.sendWithinATransactionAndHalt();
    }

    /** Copies each twin's status, and its deletion, into the table {@code seen}. */
    Projection project() {
        return durable.projectInTransaction("seen", TWINS, Twin.class, source, new SqlProjector<>() {
            @Override
            public void handle(Connection transaction, Projected<Twin> stored) throws SQLException {
                insert(transaction, "seen", stored.id() + " " + stored.event().status());
            }

            @Override
            public void deleted(Connection transaction, String id) throws SQLException {
                insert(transaction, "seen", id + " deleted");
            }
        });
    }

    private String job(WorkflowContext flow, String kind) {
        return switch (kind) {
            case "running" -> flow.run(hanging(flow));
            case "holding", "waiting" -> flow.run(hanging(flow).limit(bank, "ada"));
            case "paused" ->
                flow.run(Step.of("call", String.class, _ -> {
                            if (writing) {
                                throw new IOException("The bank is down");
                            }
                            return "mended";
                        })
                        .pauseWhenExhausted());
            case "debited" -> {
                flow.retired("discount");
                flow.run(Step.<Purses.Message, Boolean>ask(
                                "debit", Boolean.class, purses.get("ada"), paid -> new Debit(500, paid))
                        .undoIfDone((key, _) -> purses.get("ada").withId(key).call(done -> new Credit(500, done))));
                flow.sleepUntil("far", flow.now().plus(CENTURY));
                yield "woken";
            }
            default -> kind;
        };
    }

    private Step<String> hanging(WorkflowContext flow) {
        return Step.of("work", String.class, _ -> {
                    flow.publish(writing ? "half" : "whole");
                    if (writing) {
                        hung.countDown();
                        new CountDownLatch(1).await();
                    }
                    return "worked";
                })
                .timeout(CENTURY);
    }

    private String subscription(WorkflowContext flow, int month) {
        flow.publish("month " + month);
        flow.run(Step.transaction(
                "bill", Integer.class, source, transaction -> insert(transaction, "bills", "month " + month)));
        if (month == 1) {
            flow.awaitSignal("next", String.class, CENTURY);
            return flow.continueAs(2);
        }
        String child = flow.child("child", jobs, "child").join();
        Fork<String> stop = flow.signal("stop", String.class);
        flow.first(stop, flow.timer("expiry", CENTURY));
        return String.join(
                " ",
                child,
                stop.join(),
                flow.awaitSignal("note", String.class, Duration.ZERO).orElseThrow());
    }

    private void writeEntities() throws SQLException {
        try (Connection connection = source.getConnection();
                var statement = connection.createStatement()) {
            statement.execute("CREATE TABLE seen (line text)");
            statement.execute("CREATE TABLE bills (line text)");
        }
        try (Projection seen = project()) {
            for (String id : List.of("boiler", "gone")) {
                twins.get(id).withId("first").tell(new Report("ok"));
                twins.get(id).ask(Count::new);
            }
            await().until(() -> seen.awaitCaughtUp(PATIENCE));
        }
        purses.get("poisoned").tell(new Purses.Tip(0));
        await().until(() -> !purses.entities().deadLetters(0, 1).isEmpty());
        twins.get("boiler").tell(new Report("hot"));
        twins.delete("gone");
        assertThatThrownBy(() -> twins.get("pump").withId("refused").call(Refuse::new))
                .hasMessageContaining("offline");
        durable.client(SPARES).get("mail").withId("m").tell(new Report("mailed"));
    }

    private void writeRuns() throws InterruptedException {
        Run<String> subscription = subscriptions.start(
                "ada", 1, RunOptions.defaults().tag("customer", "ada").deadline(CENTURY));
        subscription.signal("note", "kept", "note-1");
        subscription.signal("next", "");
        await().until(() -> WorkflowTestBase.steps(subscription).contains("expiry WAITING"));

        var _ = bank.call(() -> "counts towards the rate");
        jobs.start("ended", "ended").result(PATIENCE);
        awaitState(jobs.start("paused", "paused"), RunState.STUCK);
        WorkflowTestBase.awaitWaitingAt(jobs.start("debited", "debited"), "far");
        jobs.start("running", "running");
        jobs.start("holding", "holding");
        hung.await();
        jobs.start("waiting", "waiting");
        await().until(() -> !bank.line(1).isEmpty());
        yearly.trigger();
        yearly.pause();
    }

    /** The row usually stays in the intake table. If the node was quicker, write the store again. */
    private void sendWithinATransactionAndHalt() throws SQLException {
        try (Connection connection = source.getConnection()) {
            connection.setAutoCommit(false);
            durable.within(
                    connection, () -> durable.client(SPARES).get("intake").tell(new Report("committed")));
            connection.commit();
            Runtime.getRuntime().halt(0);
        }
    }

    private static int insert(Connection transaction, String table, String line) throws SQLException {
        try (var insert = transaction.prepareStatement("INSERT INTO " + table + " VALUES (?)")) {
            insert.setString(1, line);
            return insert.executeUpdate();
        }
    }

    private static DataSource dataSource(String url) {
        if (url.startsWith("jdbc:sqlite:")) {
            var source = new SQLiteDataSource();
            source.setUrl(url);
            return source;
        }
        var source = new PGSimpleDataSource();
        source.setUrl(url);
        return source;
    }
}
