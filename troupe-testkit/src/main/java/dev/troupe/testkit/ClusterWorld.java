package dev.troupe.testkit;

import dev.troupe.ActorSystem;
import dev.troupe.DeadLetter;
import dev.troupe.cluster.Cluster;
import dev.troupe.cluster.spi.MemoryNetwork;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.Store;
import dev.troupe.testkit.simulate.SharedDatabase;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** What the nodes of one simulated cluster share: the database, the network and its faults. Only the thread that has the baton. */
final class ClusterWorld {
    private static final long LONGEST_HOP_NANOS = 500_000;
    private static final long LONGEST_NOTICE_NANOS = 5_000_000_000L; // a silent connection is closed after this long
    private static final Set<DeadLetter.Reason> CAUSED_BY_CHANGES = EnumSet.of(
            DeadLetter.Reason.UNREACHABLE,
            DeadLetter.Reason.STOPPED,
            DeadLetter.Reason.ABANDONED,
            DeadLetter.Reason.INTERRUPTED);

    private record Delay(long nanos, long untilNanos) {}

    final Simulation simulation;
    final SharedDatabase database;
    final MemoryNetwork network;
    final RandomGenerator random;
    private final UnaryOperator<Cluster.Builder> settings;
    private final Map<List<String>, Delay> delays = new HashMap<>();
    private final Map<List<String>, Long> cutUntilNanos = new LinkedHashMap<>();
    private Duration skipped = Duration.ZERO;
    private Duration databaseSkew = Duration.ZERO;
    private int faults;
    private boolean changed;

    ClusterWorld(Simulation simulation, UnaryOperator<Cluster.Builder> settings) {
        this.simulation = simulation;
        this.settings = settings;
        random = new SplittableRandom(simulation.random().nextLong());
        database = new SharedDatabase(simulation.baton, new SplittableRandom(random.nextLong()));
        network = new MemoryNetwork(this::delayNanos);
        simulation.afterwards(database::close);
        simulation.allowDeadLetters(letter -> changed && CAUSED_BY_CHANGES.contains(letter.reason()));
    }

    Cluster join(ActorSystem system, Store store, String name) {
        return settings.apply(Cluster.builder(system, store, network.address(name)))
                .closeOnExit(false)
                .join();
    }

    /** Notes a fault in the schedule's history. From now on, calls may fail. */
    void fault(String what) {
        change(what);
        faults++;
    }

    /** Notes a clean start or stop. From now on, mail to plain actors may become dead letters. */
    void change(String what) {
        simulation.baton.enter();
        simulation.note(what);
        changed = true;
        simulation.processesChanged();
    }

    boolean hasHadFaults() {
        return faults > 0;
    }

    void cut(String first, String second, Duration time) {
        long nanos = Target.nanos(time, "time");
        fault("the link between " + first + " and " + second + " is cut for " + time);
        List<String> link = Stream.of(first, second).sorted().toList();
        long until = cutUntilNanos.merge(link, simulation.baton.time().after(nanos), Math::max);
        network.cut(first, second, () -> random.nextBoolean() ? 0 : random.nextLong(LONGEST_NOTICE_NANOS));
        simulation.baton.time().schedule(nanos, () -> {
            if (cutUntilNanos.remove(link, until)) {
                network.heal(first, second);
            }
        });
    }

    void delay(String from, String to, Duration delay, Duration time) {
        var slow =
                new Delay(Target.nanos(delay, "delay"), simulation.baton.time().after(Target.nanos(time, "time")));
        fault("the link from " + from + " to " + to + " takes " + delay + " for " + time);
        delays.put(List.of(from, to), slow);
    }

    private long delayNanos(String from, String to) {
        Delay slow = delays.isEmpty() ? null : delays.get(List.of(from, to));
        return random.nextLong(LONGEST_HOP_NANOS)
                + (slow != null && simulation.baton.time().nanoTime() < slow.untilNanos() ? slow.nanos() : 0);
    }

    void skewDatabaseClock(Duration by) {
        fault("the database's clock moves by " + by);
        databaseSkew = databaseSkew.plus(by);
        database.skewClock(by);
    }

    /** Returns how far all dates are ahead of the virtual time. */
    Duration skipped() {
        return skipped;
    }

    void skip(Duration time) {
        simulation.note("all dates move forward by " + time);
        skipped = skipped.plus(time);
        database.skipTime(time);
        simulation.baton.home().setClockSkew(skipped);
    }

    void heal() {
        simulation.note("all faults end");
        cutUntilNanos.keySet().forEach(link -> network.heal(link.getFirst(), link.getLast()));
        cutUntilNanos.clear();
        delays.clear();
        database.skipTime(databaseSkew.negated());
        databaseSkew = Duration.ZERO;
    }
}
