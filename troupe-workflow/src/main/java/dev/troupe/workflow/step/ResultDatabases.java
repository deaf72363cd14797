package dev.troupe.workflow.step;

import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.ApplicationDatabase;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Dialect;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Session;
import dev.troupe.durable.sql.TransactionProbe;
import dev.troupe.workflow.table.DeletedRunTable;
import dev.troupe.workflow.table.DeletedRunTable.Deleted;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The databases in which one workflow's transactional steps keep their results, and the removal of a deleted run's results
 * from them (D13). Any thread may call it.
 *
 * <p>Only the workflow's method knows its data sources, and a release or {@code continueAs} can hide some from a replay. So
 * if a deletion cannot account for every result, it also looks in the store's own database, and lists the run in {@link
 * DeletedRunTable}. Each database is swept by that list whenever steps use it, at most once a minute.
 */
final class ResultDatabases {
    static final String TABLE = "troupe_step_result";

    private static final Logger log = LoggerFactory.getLogger(ResultDatabases.class);
    private static final String COLUMNS =
            "run {text} NOT NULL, step {text} NOT NULL, refused integer NOT NULL, result {bytes}, PRIMARY KEY (run, step)";
    private static final String ERASE = "DELETE FROM {table} WHERE run = ?";
    private static final String IN_EVERY_SCHEMA = """
            SELECT oid::regclass::text FROM pg_class WHERE relname = ?::name AND relkind = 'r'
            AND has_schema_privilege(relnamespace, 'USAGE')
            AND has_table_privilege(oid, 'SELECT') AND has_table_privilege(oid, 'DELETE')""";
    private static final int MAX_SOURCES = 64; // in case a method makes a new data source at each replay
    private static final int MAX_RECENT = 4096;
    private static final long SWEEP_MICROS = Duration.ofMinutes(1).toNanos() / 1000;
    private static final long OVERLAP_MICROS = 10 * SWEEP_MICROS; // for clocks that differ, and attempts that end late
    private static final long LISTED_MICROS = Duration.ofDays(90).toNanos() / 1000;

    private static final class Known {
        final ApplicationDatabase database;
        long nextSweep; // guarded by the outer object
        volatile long sweptUpTo;

        Known(ApplicationDatabase database, long nextSweep) {
            this.database = database;
            this.nextSweep = nextSweep;
        }
    }

    private final StepHost host;

    // Guarded by this.
    private final SequencedMap<DataSource, Known> known = new LinkedHashMap<>();
    private final SequencedMap<String, Long> recentlyErased =
            new LinkedHashMap<>(); // the erasure's number by run token
    private long erasures;

    ResultDatabases(StepHost host) {
        this.host = host;
    }

    /** Returns a data source's database, and begins a sweep of it if one is due. */
    ApplicationDatabase open(DataSource source) {
        Known entry = entry(source);
        if (takeSweep(entry)) {
            host.mailContext().fork(() -> sweep(entry));
        }
        return entry.database;
    }

    private synchronized Known entry(DataSource source) {
        boolean overflows = known.size() > MAX_SOURCES && !known.containsKey(source);
        long firstSweep = overflows ? known.pollFirstEntry().getValue().nextSweep : 0;
        return known.computeIfAbsent(
                source,
                _ -> new Known(
                        new ApplicationDatabase(source, host.mailContext().scheduler(), TABLE, COLUMNS), firstSweep));
    }

    private synchronized boolean takeSweep(Known entry) {
        long now = host.now();
        if (now < entry.nextSweep) {
            return false;
        }
        entry.nextSweep = now + SWEEP_MICROS;
        return true;
    }

    private void sweep(Known entry) {
        long start = host.now();
        try {
            var after = new Deleted(entry.sweptUpTo - OVERLAP_MICROS, "");
            List<Deleted> page = DeletedRunTable.page(host.node().reads(), after);
            while (!page.isEmpty()) {
                erase(entry.database, page.stream().map(Deleted::token).toList());
                after = page.getLast();
                page = DeletedRunTable.page(host.node().reads(), after);
            }
            entry.sweptUpTo = start;
            if (!after.token().isEmpty()) {
                DeletedRunTable.prune(host.node().database(), start - LISTED_MICROS);
            }
        } catch (Exception e) {
            if (!host.isClosing()) {
                log.warn(
                        "Could not delete old rows of {} for {}, and will try again: {}",
                        TABLE,
                        host.workflow(),
                        e.toString());
            }
        }
    }

    private static int erase(ApplicationDatabase database, List<String> runTokens) throws Exception {
        return database.transaction(transaction -> {
            int rows = 0;
            for (String token : runTokens) {
                rows += transaction.update(ERASE, token);
            }
            return rows;
        });
    }

    /** Deletes a run's rows from these databases, and returns how many there were. It throws if one refuses. */
    int erase(String runToken, List<DataSource> sources) {
        synchronized (this) {
            recentlyErased.putLast(runToken, ++erasures);
            if (recentlyErased.size() > MAX_RECENT) {
                recentlyErased.pollFirstEntry();
            }
        }
        int rows = 0;
        for (DataSource source : sources) {
            try {
                rows += erase(open(source), List.of(runToken));
            } catch (Exception e) {
                throw new StoreException("Cannot delete the results of the run's transactional steps: " + e, e);
            }
        }
        return rows;
    }

    /** Returns a test of whether {@link #erase} has begun for a run since this call. */
    synchronized BooleanSupplier watchErasure(String runToken) {
        long before = erasures;
        return () -> {
            synchronized (this) {
                return recentlyErased.getOrDefault(runToken, 0L) > before;
            }
        };
    }

    /** Deletes a run's rows from the store's database and the other known ones, as far as they can be reached. */
    void eraseElsewhere(String run, String runToken, List<DataSource> done) {
        Database store = host.node().database();
        for (String table : store.reading(this::tablesBesideTheStore)) {
            tryErasing(run, () -> store.session(session -> session.update(ERASE.replace("{table}", table), runToken)));
        }
        sources().stream()
                .filter(source -> !done.contains(source))
                .forEach(source -> tryErasing(run, () -> erase(runToken, List.of(source))));
    }

    private void tryErasing(String run, Runnable erasure) {
        try {
            erasure.run();
        } catch (StoreException e) {
            host.log().warn(run, "keeps any rows of " + TABLE + " in a database until a step next uses that", e);
        }
    }

    private synchronized List<DataSource> sources() {
        return List.copyOf(known.keySet());
    }

    private List<String> tablesBesideTheStore(Session session) throws SQLException {
        TransactionProbe probe = host.node().database().probe();
        if (probe != null && probe.dialect() == Dialect.POSTGRES) {
            return session.select(IN_EVERY_SCHEMA, Row::text, TABLE);
        }
        return session.hasTable(TABLE) ? List.of(TABLE) : List.of();
    }
}
