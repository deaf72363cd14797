package dev.troupe.durable.recovery;

import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.commit.CommitUnit;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.CrashGuard;
import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.store.NodeTable;
import dev.troupe.durable.store.Suspects;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.turn.NodeContext;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@link CrashGuard} of one node. Any thread may call it. */
public final class SuspectTracker implements CrashGuard {
    // I1: a start is committed before its work runs, so a row that is found later names work that was running at an
    // exit.
    // I2: of the work that has such a row, at most one turn and one piece of background work run at a time.

    /** The permit of work that is not suspected. */
    public static final Permit FREE = new Permit() {
        @Override
        public boolean isSetAside() {
            return false;
        }

        @Override
        public void close() {}
    };

    private static final Logger log = LoggerFactory.getLogger(SuspectTracker.class);
    private static final int EXITS_BEFORE_RECORDING = 2;
    private static final int STARTS_BEFORE_SETTING_ASIDE = 4; // one among others, and three alone

    // Turns are recorded only for this long, so that a large backlog is slow only at first. A message that is reached
    // later and kills the process is at the front at the next start.
    private static final long RECORDING_NANOS = TimeUnit.SECONDS.toNanos(5);

    // After this long a turn runs beside background work, which may be waiting for that very turn. The background
    // work's start does not count meanwhile.
    private static final long TURN_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** What the store said when this node last took over shards. */
    private record Findings(
            int takeovers, NodeTable.UncleanExits exits, long foundAt, Map<Suspects.Work, Long> starts) {
        boolean isHealthy() {
            return exits.inARow() < EXITS_BEFORE_RECORDING;
        }
    }

    private final NodeContext node;
    private final IntSupplier takeovers;
    private final AtomicBoolean reading = new AtomicBoolean();
    private volatile @Nullable Findings findings;

    // Guarded by this.
    private @Nullable Recorded loneTurn;
    private @Nullable Recorded loneBackground;

    /**
     * Creates the tracker.
     *
     * @param takeovers rises whenever this node acquires shards, which a node that died may have had
     */
    public SuspectTracker(NodeContext node, IntSupplier takeovers) {
        this.node = node;
        this.takeovers = takeovers;
    }

    /** Returns whether no work is suspected. It blocks on the store only after a takeover. */
    public boolean isHealthy() {
        return findings().isHealthy();
    }

    @Override
    public Permit enter(Address entity, String work) {
        Findings found = findings();
        return found.isHealthy() ? FREE : start(found, new Suspects.Work(entity, work), false);
    }

    /**
     * Like {@link #enter}, for work in an entity's own turn.
     *
     * @param storedBy the commit that stored the work, or 0 if it is older than any exit
     */
    public Permit enterTurn(Address entity, String name, long storedBy) {
        Findings found = findings();
        var work = new Suspects.Work(entity, name);
        boolean suspected = !found.isHealthy()
                && storedBy <= found.exits().lastCommit()
                && (now() - found.foundAt() < RECORDING_NANOS || found.starts().containsKey(work));
        return suspected ? start(found, work, true) : FREE;
    }

    private Findings findings() {
        while (true) {
            int current = takeovers.getAsInt();
            Findings known = findings;
            if (known != null && known.takeovers() == current) {
                return known;
            } else if (reading.compareAndSet(false, true)) {
                try {
                    findings = read(current, known);
                } finally {
                    reading.set(false);
                }
            } else {
                await("the record of unclean exits", () -> !reading.get());
            }
        }
    }

    private Findings read(int takeover, @Nullable Findings before) {
        NodeTable.UncleanExits exits =
                node.reader().read(NodeTable.UNCLEAN_EXITS, 0L).getFirst();
        if (before != null && before.exits().equals(exits)) { // no new exit, so any new row is of work that is running
            return new Findings(takeover, exits, now(), before.starts());
        }
        var found = new Findings(takeover, exits, now(), new ConcurrentHashMap<>());
        for (Map.Entry<Suspects.Work, Long> row : node.reader().read(Suspects.ALL, 0L)) {
            if (found.isHealthy()) {
                var _ = submit(Suspects.end(row.getKey()));
            } else {
                found.starts().put(row.getKey(), row.getValue());
            }
        }
        return found;
    }

    private Permit start(Findings found, Suspects.Work work, boolean isTurn) {
        long starts = found.starts().getOrDefault(work, 0L);
        var permit = new Recorded(found, work, isTurn, starts);
        if (permit.isSetAside()) {
            if (node.logLimit().allows()) {
                log.error(
                        "{} of {}: {}", Paths.quote(work.name()), work.entity().path(), REASON);
            }
            return permit;
        } else if (starts > 0) {
            long since = now();
            await("other suspects to run alone", () -> permit.tryToBeAlone(now() - since > TURN_PATIENCE_NANOS));
        }
        try {
            permit.recordStart().await(node.mailContext());
        } catch (RuntimeException | Error e) {
            permit.close();
            throw e;
        }
        return permit;
    }

    private Effects submit(Changes.Change change) {
        var write = new Effects(node, null, CommitUnit.ANY_GENERATION);
        write.add(change);
        node.committer().submit(write);
        return write;
    }

    private void await(String what, BooleanSupplier condition) {
        if (node.mailContext().await(what, Target.FOREVER, condition) != Wait.Outcome.OVER) {
            throw new StoreException("Interrupted while waiting for " + what);
        }
    }

    private long now() {
        return node.mailContext().scheduler().timeouts().nanoTime();
    }

    private final class Recorded implements Permit {
        private final Findings found;
        private final Suspects.Work work;
        private final boolean isTurn;
        private final long starts; // before this one

        Recorded(Findings found, Suspects.Work work, boolean isTurn, long starts) {
            this.found = found;
            this.work = work;
            this.isTurn = isTurn;
            this.starts = starts;
        }

        boolean tryToBeAlone(boolean impatient) {
            synchronized (SuspectTracker.this) {
                if (loneTurn == null && isTurn && (loneBackground == null || impatient)) {
                    loneTurn = this;
                    if (loneBackground != null) {
                        var _ = loneBackground.recordStart();
                    }
                } else if (loneTurn == null && loneBackground == null) {
                    loneBackground = this;
                }
                return equals(loneTurn) || equals(loneBackground);
            }
        }

        Effects recordStart() {
            synchronized (SuspectTracker.this) {
                boolean besideTurn = equals(loneBackground) && loneTurn != null;
                return submit(Suspects.start(work, besideTurn ? starts : starts + 1));
            }
        }

        @Override
        public boolean isSetAside() {
            return starts >= STARTS_BEFORE_SETTING_ASIDE;
        }

        @Override
        public void close() {
            found.starts().remove(work);
            synchronized (SuspectTracker.this) {
                var _ = submit(Suspects.end(work)); // the next suspect's start is stored after this
                if (equals(loneBackground)) {
                    loneBackground = null;
                } else if (equals(loneTurn)) {
                    loneTurn = null;
                    if (loneBackground != null) {
                        var _ = loneBackground.recordStart();
                    }
                }
            }
        }
    }
}
