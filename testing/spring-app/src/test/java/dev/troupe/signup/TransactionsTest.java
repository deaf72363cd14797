package dev.troupe.signup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Projection;
import dev.troupe.fixtures.TestPostgres;
import dev.troupe.workflow.Workflows;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.NoSuchElementException;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** D10 and D11, in one application that starts on an empty database: Flyway would refuse one with Troupe's tables. */
@Timeout(120)
class TransactionsTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    private static Path directory;

    private static TestPostgres database;
    private static ConfigurableApplicationContext context;

    static class TransactionManagers {
        @Bean
        @Primary
        JpaTransactionManager jpa() {
            return new JpaTransactionManager();
        }

        @Bean
        JdbcTransactionManager jdbc(DataSource source) {
            return new JdbcTransactionManager(source);
        }

        @Bean
        JdbcTransactionManager elsewhere() {
            return new JdbcTransactionManager(
                    new DriverManagerDataSource("jdbc:sqlite:" + directory.resolve("other.db")));
        }
    }

    private final Signups.Desk desk = context.getBean(Signups.Desk.class);
    private final JdbcClient jdbc = context.getBean(JdbcClient.class);

    @SuppressWarnings("unchecked") // the application's one type
    private final DurableEntities<Signups.Command> accounts = context.getBean(DurableEntities.class);

    @SuppressWarnings("unchecked") // the application's one workflow
    private final Workflows<String, String> welcomes = context.getBean(Workflows.class);

    @BeforeAll
    static void start() {
        database = TestPostgres.schema();
        context = new SpringApplicationBuilder(Signups.class, TransactionManagers.class)
                .run("--spring.config.name=signup", "--spring.datasource.url=" + database.url());
    }

    @AfterAll
    static void stop() {
        try (var _ = database) {
            context.close();
        }
    }

    private static TransactionTemplate transaction(String manager, int propagation) {
        return new TransactionTemplate(
                context.getBean(manager, PlatformTransactionManager.class),
                new DefaultTransactionDefinition(propagation));
    }

    private static void committed(String manager, int propagation, Runnable work) {
        transaction(manager, propagation).executeWithoutResult(_ -> work.run());
    }

    private static void rolledBack(String manager, int propagation, Runnable work) {
        transaction(manager, propagation).executeWithoutResult(status -> {
            work.run();
            status.setRollbackOnly();
        });
    }

    private static void rolledBack(String manager, Runnable work) {
        rolledBack(manager, PROPAGATION_REQUIRED, work);
    }

    private void activate(String account) {
        accounts.get(account).tell(new Signups.Activate());
    }

    /** An ask follows what this thread has committed, so it needs no wait. */
    private long activations(String account) {
        return accounts.get(account).ask(Signups.Activations::new);
    }

    @Test
    void aSignUpThatJpaCannotFlushLeavesNoAccountAndNoRun() {
        desk.signUp("ann", "ann-1");
        assertThatThrownBy(() -> desk.signUp("ann", "ann-2")).isInstanceOf(DataIntegrityViolationException.class);

        assertThat(activations("ann-1")).isOne();
        assertThat(activations("ann-2")).isZero();
        assertThatThrownBy(() -> welcomes.get("ann-2").status()).isInstanceOf(NoSuchElementException.class);
        assertThat(context.getBean(Projection.class).awaitCaughtUp(PATIENCE)).isTrue();
        assertThat(jdbc.sql("SELECT name FROM activation WHERE name LIKE 'ann%'")
                        .query(String.class)
                        .list())
                .containsExactly("ann-1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"jpa", "jdbc"})
    void signalsAndCancelsCommitOrRollBackToo(String manager) {
        var run = welcomes.start("signalled-" + manager, "bob");

        rolledBack(manager, run::cancel);
        rolledBack(manager, () -> run.signal("confirm", "declined"));
        committed(manager, PROPAGATION_REQUIRED, () -> run.signal("confirm", "confirmed"));

        assertThat(run.result(PATIENCE)).isEqualTo("bob confirmed");
    }

    @Test
    void aSavepointTakesBackOnlyWhatFollowedIt() {
        committed("jdbc", PROPAGATION_REQUIRED, () -> {
            activate("savepoint");
            rolledBack("jdbc", PROPAGATION_NESTED, () -> activate("savepoint"));
            activate("savepoint");
        });

        assertThat(activations("savepoint")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"jpa", "jdbc"})
    void aSuspendedTransactionIsJoinedAgainOnlyOnceItResumes(String manager) {
        rolledBack(manager, () -> {
            committed(manager, PROPAGATION_REQUIRES_NEW, () -> activate("new-" + manager));
            committed(manager, PROPAGATION_NOT_SUPPORTED, () -> {
                jdbc.sql("SELECT 1").query(int.class).single(); // binds a connection that has no transaction
                activate("none-" + manager);
            });
            activate("resumed-" + manager);
        });

        assertThat(activations("new-" + manager)).isOne();
        assertThat(activations("none-" + manager)).isOne();
        assertThat(activations("resumed-" + manager)).isZero();
    }

    @Test
    void aTransactionOnAnotherDatabaseStaysSeparate() {
        rolledBack("elsewhere", () -> activate("separate"));
        rolledBack("jpa", () -> committed("elsewhere", PROPAGATION_REQUIRED, () -> activate("outer")));

        assertThat(activations("separate")).isOne();
        assertThat(activations("outer")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"jpa", "jdbc"})
    void aReadOnlyTransactionIsNotJoined(String manager) {
        TransactionTemplate readOnly = transaction(manager, PROPAGATION_REQUIRED);
        readOnly.setReadOnly(true);
        readOnly.executeWithoutResult(status -> {
            activate("read-only-" + manager);
            status.setRollbackOnly();
        });

        assertThat(activations("read-only-" + manager)).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"jpa", "jdbc"})
    void whatIsToldAfterTheCommitIsStoredAtOnce(String manager) {
        String account = "after-" + manager;
        long[] seen = {0};
        committed(
                manager,
                PROPAGATION_REQUIRED,
                () -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        activate(account);
                        rolledBack(manager, PROPAGATION_REQUIRES_NEW, () -> activate(account));
                    }

                    @Override
                    public void afterCompletion(int status) {
                        activate(account);
                        seen[0] = activations(account);
                    }
                }));

        assertThat(seen[0]).isEqualTo(2);
    }

    @Test
    void inADurableTurnATellBelongsToTheTurn() {
        accounts.get("referrer").<Boolean>ask(done -> new Signups.Refer("referred", done));

        assertThat(activations("referred")).isOne();
    }

    @Test
    void healthNamesAStuckRunAndAStalledProjectionAndStaysUp() {
        var health = context.getBean("troupeHealthIndicator", HealthIndicator.class);
        Durable durable = context.getBean(Durable.class);
        Workflows.register(durable, "buggy", String.class, String.class, (_, text) -> text.substring(-1))
                .start("1", "");
        activate("stalling");

        try (var _ = durable.projectInMemory("failing", context.getBean(EntityType.class), Object.class, _ -> {
            throw new IllegalStateException("a planned stall");
        })) {
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(health.health().getDetails())
                            .containsEntry("stuckRuns", Map.of("buggy", 1L))
                            .containsEntry("stalledProjections", Map.of("failing", 1L)));
            assertThat(health.health().getStatus()).isEqualTo(Status.UP);
        }
    }

    @Test
    void oneCallCanOptOut() {
        rolledBack("jpa", () -> {
            context.getBean(Durable.class).outsideTransaction(() -> activate("opted-out"));
            activate("opted-out");
        });

        assertThat(activations("opted-out")).isOne();
    }

    @Test
    void waitingForWhatIsNotCommittedThrowsAtOnce() {
        rolledBack("jpa", () -> {
            activate("awaited");
            assertThatThrownBy(() -> activations("awaited"))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("transaction");
            assertThat(activations("unrelated")).isZero();
        });

        assertThat(activations("awaited")).isZero();
    }
}
