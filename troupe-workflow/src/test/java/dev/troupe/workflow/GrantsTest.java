package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.TestPostgres;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** Nodes that run under another role go on while the workflow tables are added. */
class GrantsTest {
    @Test
    void theViewOfPinsKeepsItsGrants() throws SQLException {
        try (var postgres = TestPostgres.schema();
                var system = ActorSystem.create("test");
                var connection = DriverManager.getConnection(postgres.url());
                var statement = connection.createStatement()) {
            var durable = Durable.open(system, Store.postgres(postgres.url()));
            statement.execute("GRANT SELECT ON troupe_id_pin TO PUBLIC");

            Workflows.register(durable, "flow", String.class, String.class, (_, input) -> input);

            var granted = statement.executeQuery("SELECT has_table_privilege('public', 'troupe_id_pin', 'SELECT')");
            assertThat(granted.next() && granted.getBoolean(1)).isTrue();
        }
    }
}
