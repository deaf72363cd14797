package dev.troupe.workflow;

import dev.troupe.durable.Store;
import dev.troupe.fixtures.TestPostgres;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each test on SQLite and on PostgreSQL, and lets it look into the tables. */
@ParameterizedClass
@EnumSource(BothStoresTestBase.Kind.class)
abstract class BothStoresTestBase extends WorkflowTestBase {
    enum Kind {
        SQLITE,
        POSTGRES
    }

    @Parameter
    Kind kind;

    private TestPostgres postgres;

    String url() {
        if (kind == Kind.POSTGRES && postgres == null) {
            postgres = TestPostgres.schema();
        }
        return kind == Kind.POSTGRES ? postgres.url() : "jdbc:sqlite:" + directory.resolve("store.db");
    }

    @Override
    Store store() {
        return kind == Kind.POSTGRES ? Store.postgres(url()) : super.store();
    }

    @AfterEach
    void dropSchema() {
        close();
        if (postgres != null) {
            postgres.close();
        }
    }

    void update(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url());
                var statement = connection.createStatement()) {
            if (kind == Kind.POSTGRES) {
                statement.execute(sql); // a dump has queries too
            } else {
                statement.executeUpdate(sql); // only this runs more than one statement
            }
        }
    }

    /** Returns the first column of each row. */
    List<String> select(String sql) throws SQLException {
        var values = new ArrayList<String>();
        try (Connection connection = DriverManager.getConnection(url());
                var statement = connection.createStatement();
                var rows = statement.executeQuery(sql)) {
            while (rows.next()) {
                values.add(rows.getString(1));
            }
        }
        return values;
    }

    int rows(String table) throws SQLException {
        return select("SELECT 1 FROM " + table).size();
    }
}
