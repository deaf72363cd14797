package dev.troupe.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Durable;
import dev.troupe.durable.StoreException;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.sql.DataSource;

/** D10 and D11 on a store in memory: a sign-up inserts a row and starts a run, whose step inserts another row. */
class SimulatedTransactionTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private record SignUps(Durable durable, DataSource source, Workflows<String, Integer> welcome) {
        static SignUps open(Durable durable) {
            DataSource source = TestDatabase.dataSource(durable);
            return new SignUps(
                    durable,
                    source,
                    Workflows.register(
                            durable,
                            "welcome",
                            String.class,
                            Integer.class,
                            (flow, name) -> flow.run(Step.transaction(
                                            "greet", Integer.class, source, sql -> insert(sql, "greeting", name))
                                    .retry(100, (_, _) -> Duration.ofMillis(100)))));
        }

        static int insert(Connection connection, String table, String name) throws SQLException {
            try (var insert = connection.prepareStatement("INSERT INTO " + table + " VALUES (?)")) {
                insert.setString(1, name);
                return insert.executeUpdate();
            }
        }

        void createTables() {
            try (var connection = source.getConnection();
                    var statement = connection.createStatement()) {
                statement.execute("CREATE TABLE member (name text)");
                statement.execute("CREATE TABLE greeting (name text)");
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }

        /** Rolls every third back, and does not try again after a fault. */
        void signUp(String name, int number) {
            try (var connection = source.getConnection()) {
                connection.setAutoCommit(false);
                insert(connection, "member", name);
                var savepoint = connection.setSavepoint();
                var _ = durable.within(connection, () -> welcome.start("undone " + name, "undone"));
                connection.rollback(savepoint);
                var _ = durable.within(connection, () -> welcome.start(name, name));
                if (number % 3 != 0) {
                    connection.commit();
                }
            } catch (SQLException | StoreException _) {
                // It may or may not have committed, and the audit holds either way.
            }
        }

        List<String> names(String table) {
            try (var connection = source.getConnection();
                    var statement = connection.createStatement();
                    var rows = statement.executeQuery("SELECT name FROM " + table + " ORDER BY name")) {
                var names = new ArrayList<String>();
                while (rows.next()) {
                    names.add(rows.getString(1));
                }
                return names;
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }

        void audit() {
            List<String> members = names("member");
            members.forEach(
                    name -> assertThat(welcome.get(name).result(PATIENCE)).isOne());
            assertThat(names("greeting")).isNotEmpty().isEqualTo(members);
        }
    }

    private int attempts;

    private void signUp(Consumer<Consumer<SignUps>> client, int count) {
        for (int i = 0; i < count; i++) {
            client.accept(app -> app.signUp("member " + ++attempts, attempts));
        }
    }

    @SimulatedTest(schedules = 10)
    void rowsAndEffectsMatchUnderKills(Simulation simulation) {
        var shop = SimulatedProcess.start(simulation, (_, durable) -> SignUps.open(durable));
        shop.run(SignUps::createTables);
        signUp(shop::run, 2);
        shop.killAtRandom(3, 40);

        signUp(shop::run, 8);

        shop.killAtRandom(0, 1);
        shop.run(SignUps::audit);
    }

    @SimulatedTest(schedules = 5)
    void rowsAndEffectsMatchUnderAClustersFaults(Simulation simulation) throws InterruptedException {
        var cluster = SimulatedCluster.start(simulation, 3, (_, node) -> SignUps.open(node.durable()));
        cluster.run(SignUps::createTables);
        signUp(cluster::run, 2);
        cluster.injectFaults(4, 100);

        signUp(cluster::run, 12);

        cluster.heal();
        simulation.sleep(Duration.ofSeconds(20)); // a dead node's sends move once it has been declared dead
        cluster.run(SignUps::audit);
    }

    @ActorTest
    void anOrdinaryTestHasTheSameRules(Cluster cluster) throws SQLException {
        SignUps app = SignUps.open(cluster.durable());
        app.createTables();
        signUp(client -> client.accept(app), 3);
        app.audit();

        Function<Connection, Object> awaitRun = connection -> app.durable()
                .within(connection, () -> app.welcome().start("early", "early").result(PATIENCE));
        try (var own = app.source().getConnection();
                var other = DriverManager.getConnection("jdbc:sqlite::memory:")) {
            own.setAutoCommit(false);
            other.setAutoCommit(false);
            assertThatIllegalStateException().isThrownBy(() -> awaitRun.apply(own));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> awaitRun.apply(other))
                    .withMessageContaining("another database");
        }
    }
}
