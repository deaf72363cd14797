package dev.troupe.durable.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.durable.store.Migrations;
import dev.troupe.fixtures.TestPostgres;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each of the module's batched statements finds its rows by a key, also when its tables were analysed while empty. */
class PlansTest {
    // The tables that are left out have a few rows at most.
    private static final Pattern SCAN =
            Pattern.compile("(Seq|Index|Index Only) Scan.* on troupe_(?!node|projection|suspect|unclean_exit)");

    @Test
    void noPlanScansAWholeTable() throws Exception {
        Map<String, String> statements = statements();
        assertThat(statements).hasSizeGreaterThan(30);
        var scans = new ArrayList<String>();
        try (var schema = TestPostgres.schema();
                var database = Postgres.pooled(schema.url(), new Properties(), true)) {
            Migrations.migrate(database);
            for (String table : database.reading(session ->
                    session.select("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()", Row::text))) {
                database.session(session -> session.update("ANALYZE " + table));
            }
            statements.forEach((name, sql) -> {
                List<String> plan = database.exclusively(session -> plan(session, sql));
                for (int i = 0; i < plan.size(); i++) {
                    if (SCAN.matcher(plan.get(i)).find()
                            && (i + 1 == plan.size() || !plan.get(i + 1).contains("Index Cond"))) {
                        scans.add(name + ": " + plan.get(i).strip());
                    } else if (plan.get(i).matches(".*Scan.* on troupe_receipt.*")
                            && !plan.get(i + 1).contains("(n = ")) {
                        scans.add(name + " reads all receipts of a node: "
                                + plan.get(i + 1).strip());
                    }
                }
            });
        }
        assertThat(scans).isEmpty();
    }

    private static List<String> plan(Session session, String sql) throws SQLException {
        var parameters = new AtomicInteger();
        session.update("PREPARE probe AS "
                + Pattern.compile("\\?").matcher(sql).replaceAll(_ -> "\\$" + parameters.incrementAndGet()));
        String values = String.join(", ", Collections.nCopies(parameters.get(), "NULL"));
        List<String> plan = session.select("EXPLAIN (COSTS off) EXECUTE probe(" + values + ")", Row::text);
        session.update("DEALLOCATE probe");
        return plan;
    }

    /** Returns the text of every constant {@link Sql} and {@link Query}, by the name of its field. */
    private static Map<String, String> statements() throws Exception {
        Path classes = Path.of(
                Sql.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        var statements = new TreeMap<String, String>();
        try (Stream<Path> files = Files.walk(classes.resolve("dev"))) {
            for (Path file : files.filter(path -> path.toString().matches(".*/[A-Z]\\w*\\.class"))
                    .toList()) {
                String name = classes.relativize(file)
                        .toString()
                        .replace(".class", "")
                        .replace('/', '.');
                if (!name.startsWith(Sql.class.getPackageName())) {
                    for (Field field : Class.forName(name).getDeclaredFields()) {
                        List<String> texts = Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()
                                ? texts(field.get(null))
                                : List.of();
                        for (int i = 0; i < texts.size(); i++) {
                            statements.put(name + "." + field.getName() + i, texts.get(i));
                        }
                    }
                }
            }
        }
        return statements;
    }

    private static List<String> texts(Object constant) {
        var texts = new ArrayList<String>();
        if (constant instanceof Sql write) {
            texts.add(PostgresStatements.commit(List.of(write)));
        } else if (constant instanceof Query<?> query) {
            texts.add(PostgresStatements.read(query.sql()));
        } else if (constant instanceof List<?> list) {
            list.forEach(element -> texts.addAll(texts(element)));
        }
        return texts;
    }
}
