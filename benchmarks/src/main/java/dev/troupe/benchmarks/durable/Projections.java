package dev.troupe.benchmarks.durable;

import static dev.troupe.benchmarks.durable.Loads.CALLERS;
import static dev.troupe.benchmarks.durable.Loads.TEXT;
import static dev.troupe.benchmarks.durable.TroupeCounters.TYPE;

import dev.troupe.benchmarks.harness.Workload;
import dev.troupe.durable.Projection;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pekko.persistence.jdbc.query.javadsl.JdbcReadJournal;
import org.apache.pekko.persistence.query.Offset;
import org.apache.pekko.persistence.query.PersistenceQuery;

/** Workloads with a projection that only counts. Each checks that it got every event once. */
final class Projections {
    private final AtomicLong seen = new AtomicLong();
    private final Projection projection;

    private Projections(TroupeCounters counters) {
        projection =
                counters.durable.projectOnDisk("count", TYPE, TroupeCounters.Added.class, _ -> seen.incrementAndGet());
    }

    /** The journal's first row, where a batch ends only when a projection has caught up with it. */
    static Workload followed(Scratch scratch) {
        var counters = new TroupeCounters(scratch.store(), TYPE);
        var follower = new Projections(counters);
        Workload calls = Loads.calls(counters, CALLERS, CALLERS, entity -> counters.add(entity, TEXT, 1));
        var written = new AtomicLong();
        Workload both = () -> {
            long events = calls.batch();
            follower.await(written.addAndGet(events));
            return events;
        };
        return both.closing(calls::close);
    }

    /** Returns how many events a second a new projection reads, where each was stored by a turn of its own. */
    static double catchUp(Scratch scratch, int events) {
        try (var counters = new TroupeCounters(scratch.store(), TYPE)) {
            for (int written = 0; written < events; written += 10_000) {
                Loads.each(10_000, entity -> counters.add(entity, TEXT, 1));
            }
            return Loads.rate(events, () -> new Projections(counters).await(events));
        }
    }

    /** The same for Pekko's events by tag, which stores no position. Its events are written ten to a turn, to save time. */
    static double catchUpByTag(Scratch scratch, int events) {
        try (var counters = new PekkoCounters(scratch.url(), Set.of("count"))) {
            for (int written = 0; written < events; written += 100_000) {
                Loads.each(10_000, entity -> counters.add(entity, TEXT, 10));
            }
            JdbcReadJournal journal = PersistenceQuery.get(counters.system)
                    .getReadJournalFor(JdbcReadJournal.class, JdbcReadJournal.Identifier());
            return Loads.rate(events, () -> {
                CompletionStage<Long> read = journal.eventsByTag("count", Offset.noOffset())
                        .take(events)
                        .runFold(
                                0L,
                                (count, next) -> next.event() instanceof PekkoCounters.Added ? count + 1 : count,
                                counters.system);
                Loads.check(read.toCompletableFuture().join(), events);
            });
        }
    }

    private void await(long events) {
        projection.awaitCaughtUp(Duration.ofMinutes(5));
        Loads.check(seen.get(), events);
    }
}
