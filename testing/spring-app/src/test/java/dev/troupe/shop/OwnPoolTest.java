package dev.troupe.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.fixtures.TestPostgres;
import dev.troupe.spring.TroupeAutoConfiguration;
import java.sql.DriverManager;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** How the starter reaches the application's database. */
@Timeout(120)
class OwnPoolTest {
    @AutoClose
    private final TestPostgres database = TestPostgres.schema();

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(TroupeAutoConfiguration.class, DataSourceAutoConfiguration.class))
            .withBean(
                    "carts",
                    EntityType.class,
                    () -> EntityType.of(
                            "carts", Cart.Command.class, Cart.Added.class, Long.class, () -> new Cart(new Prices())))
            .withPropertyValues("troupe.store.type=postgres", "spring.datasource.url=" + database.url());

    @SuppressWarnings("unchecked") // the one type of this application
    private static long addTea(ApplicationContext context) {
        DurableEntities<Cart.Command> carts = context.getBean(DurableEntities.class);
        return carts.get("ann").ask(total -> new Cart.Add("tea", total));
    }

    private static String schemaOf(TestPostgres database) {
        return database.url().replaceFirst(".*currentSchema=", "");
    }

    private static long tablesIn(TestPostgres database) {
        return JdbcClient.create(new DriverManagerDataSource(database.url()))
                .sql("SELECT count(*) FROM pg_tables WHERE schemaname = current_schema()")
                .query(long.class)
                .single();
    }

    @Test
    void entitiesWorkWhileTheApplicationHoldsEveryConnectionOfItsPool() {
        runner.withPropertyValues("spring.datasource.hikari.maximum-pool-size=1")
                .run(context -> {
                    try (var _ = context.getBean(DataSource.class).getConnection()) {
                        assertThat(addTea(context)).isEqualTo(350);
                    }
                });
    }

    /** Release 0.1.0 borrowed the pool's connections, and so made its tables in this schema. */
    @ParameterizedTest
    @ValueSource(strings = {"schema=", "connection-init-sql=SET search_path TO "})
    void theTablesAreInTheSchemaThatThePoolChooses(String setting) {
        try (var chosen = TestPostgres.schema()) {
            runner.withPropertyValues("spring.datasource.hikari." + setting + schemaOf(chosen))
                    .run(context -> assertThat(addTea(context)).isEqualTo(350));

            assertThat(tablesIn(chosen)).isPositive();
            assertThat(tablesIn(database)).isZero();
        }
    }

    @Test
    void theTablesBelongToTheRoleThatThePoolTakes() throws SQLException {
        try (var connection = DriverManager.getConnection(database.url());
                var statement = connection.createStatement()) {
            statement.execute("GRANT ALL ON SCHEMA " + schemaOf(database) + " TO pg_monitor");
        }
        runner.withPropertyValues("spring.datasource.hikari.connection-init-sql=SET ROLE pg_monitor")
                .run(context -> assertThat(JdbcClient.create(context.getBean(DataSource.class))
                                .sql("SELECT DISTINCT tableowner FROM pg_tables WHERE schemaname = current_schema()")
                                .query(String.class)
                                .list())
                        .containsExactly("pg_monitor"));
    }

    @Test
    void aDataSourceWhoseSettingsAreUnknownIsBorrowed() {
        runner.withBean(DataSource.class, () -> new DriverManagerDataSource(database.url()))
                .run(context -> assertThat(addTea(context)).isEqualTo(350));
    }
}
