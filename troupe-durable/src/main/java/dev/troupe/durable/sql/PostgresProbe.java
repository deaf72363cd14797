package dev.troupe.durable.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Recognises the store's database by its running server, since a copy of it would have the same name and contents. */
final class PostgresProbe implements TransactionProbe {
    private static final String IDENTITY = """
            SELECT extract(epoch FROM pg_postmaster_start_time()) || ' ' || pg_is_in_recovery() || ' ' || current_database()""";
    private static final String PREFIX =
            "SELECT relnamespace::regnamespace || '.' FROM pg_class WHERE oid = 'troupe_intake'::regclass";

    private record Home(String identity, String prefix) {}

    private final Database database;

    // By physical connection, which leads to the same server for as long as it lives.
    private final Map<Connection, Boolean> known = Collections.synchronizedMap(new WeakHashMap<>());
    private volatile Home home = new Home("", "");

    PostgresProbe(Database database) {
        this.database = database;
    }

    @Override
    public Dialect dialect() {
        return Dialect.POSTGRES;
    }

    @Override
    public @Nullable String tablePrefix(Connection connection) throws SQLException {
        Connection physical = connection.unwrap(Connection.class);
        Boolean leadsHome = known.get(physical);
        if (leadsHome == null) {
            leadsHome = connection.getMetaData().getDatabaseProductName().equals("PostgreSQL")
                    && isHome(identity(Session.on(connection, Dialect.POSTGRES)));
            known.put(physical, leadsHome);
        }
        return leadsHome ? home.prefix() : null;
    }

    private boolean isHome(String identity) {
        if (!identity.equals(home.identity())) { // the server may have restarted, or a standby may have taken over
            home = database.reading(session -> new Home(
                    identity(session), session.select(PREFIX, Row::text).getFirst()));
        }
        return identity.equals(home.identity());
    }

    private static String identity(Session session) throws SQLException {
        return session.select(IDENTITY, Row::text).getFirst();
    }

    @Override
    public String transactionNumber() {
        return "pg_current_xact_id()::text::bigint";
    }

    @Override
    public void findEnded(Consumer<LongPredicate> action) {
        String[] snapshot = database.reading(session -> session.select("SELECT pg_current_snapshot()::text", Row::text))
                .getFirst()
                .split(":", -1); // the oldest open one, the first that had not ended, and the open ones between them
        long firstUnended = Long.parseLong(snapshot[1]);
        Set<Long> open = Stream.of(snapshot[2].split(",", -1))
                .filter(number -> !number.isEmpty())
                .map(Long::valueOf)
                .collect(Collectors.toSet());
        action.accept(transaction -> transaction < firstUnended && !open.contains(transaction));
    }
}
