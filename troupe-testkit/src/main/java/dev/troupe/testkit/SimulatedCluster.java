package dev.troupe.testkit;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.cluster.Cluster;
import dev.troupe.cluster.NodeInfo;
import dev.troupe.cluster.spi.ClusterStatus;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Several nodes of an application inside a {@link Simulation}: under one seed, in virtual time, and with no server. The
 * placement, links, handoffs, leases and fence are the real ones. Sockets and TLS are left out, and the SQL runs on SQLite in
 * memory. It needs {@code troupe-cluster}.
 *
 * <!-- given: record Deposit(int amount, Reply<Integer> balance) {} EntityType<Deposit> ACCOUNTS; Simulation sim -->
 * {@snippet :
 * var bank = SimulatedCluster.start(sim, 3, (system, cluster) -> cluster.durable().entities(ACCOUNTS));
 * bank.injectFaults(4, 50);
 *
 * bank.call(accounts -> accounts.get("ann").withId("d-1").<Integer>ask(reply -> new Deposit(10, reply)));
 *
 * bank.heal();
 * int balance = bank.call(accounts -> accounts.get("ann").ask(reply -> new Deposit(0, reply))); // 10 in every schedule
 * }
 *
 * <p>The test, and the simulation's own system, stand outside the cluster. After the first fault or stop, dead letters
 * that say {@code UNREACHABLE}, {@code STOPPED}, {@code ABANDONED} or {@code INTERRUPTED} no longer fail the test.
 *
 * @param <A> what the application gives the test to work with
 * @see SimulatedNode
 */
@SuppressWarnings("exports") // a transitive requirement would make every user compile against the cluster module
public final class SimulatedCluster<A> {
    private static final Duration PAUSE_BEFORE_RETRY = Duration.ofMillis(250);
    private static final Duration LONGEST_RECOVERY = Duration.ofMinutes(10);
    private static final Set<AskException.Reason> CAUSED_BY_FAULTS =
            EnumSet.of(AskException.Reason.UNREACHABLE, AskException.Reason.STOPPED, AskException.Reason.TIMEOUT);

    static {
        TestCluster.exportInternals();
    }

    /**
     * What a node does at each start, once it has joined.
     *
     * @param <A> what it gives the test
     */
    @FunctionalInterface
    public interface Main<A> {
        /**
         * Registers entity types, workflows and projections.
         *
         * @param system the node's new actor system
         * @param cluster its membership
         * @return what the test needs of the application
         * @throws Exception which fails the schedule, unless {@link SimulatedCluster#call} would repeat a call for it
         */
        A start(ActorSystem system, Cluster cluster) throws Exception;
    }

    private final Simulation simulation;
    private final ClusterWorld world;
    private final RandomFaults randomFaults;
    private final List<SimulatedNode<A>> nodes = new ArrayList<>(); // only the thread that has the baton

    private SimulatedCluster(Simulation simulation, UnaryOperator<Cluster.Builder> settings) {
        this.simulation = simulation;
        world = new ClusterWorld(simulation, Objects.requireNonNull(settings, "The settings are null"));
        randomFaults = new RandomFaults(world, this);
        simulation.beforeClose(this::shutDown);
    }

    /**
     * Starts nodes on an empty store, all at once, and blocks until each has run its main function. They close with the
     * simulation, whose checks cover their actors too.
     *
     * @param <A> what the application gives the test
     * @param simulation the schedule that they run in
     * @param count how many, at least 1
     * @param main what each does at each start
     * @return the cluster
     */
    public static <A> SimulatedCluster<A> start(Simulation simulation, int count, Main<A> main) {
        return start(simulation, count, UnaryOperator.identity(), main);
    }

    /**
     * Like {@link #start(Simulation, int, Main)}, with other settings.
     *
     * @param <A> what the application gives the test
     * @param simulation the schedule that they run in
     * @param count how many, at least 1
     * @param settings sets each node's lease and handoff timeout
     * @param main what each does at each start
     * @return the cluster
     */
    public static <A> SimulatedCluster<A> start(
            Simulation simulation, int count, UnaryOperator<Cluster.Builder> settings, Main<A> main) {
        if (count < 1) {
            throw new IllegalArgumentException("A cluster needs at least 1 node, but got " + count);
        }
        Objects.requireNonNull(main, "The main function is null");
        var cluster = new SimulatedCluster<A>(simulation, settings);
        for (int i = 0; i < count; i++) {
            var _ = cluster.launch(main);
        }
        simulation.await(() -> cluster.nodes.stream().allMatch(SimulatedNode::isUp));
        return cluster;
    }

    private SimulatedNode<A> launch(Main<A> main) {
        simulation.baton.enter();
        var node = new SimulatedNode<>(world, "node-" + (nodes.size() + 1), main);
        nodes.add(node);
        return node;
    }

    /**
     * Starts one more node, and blocks until it is up.
     *
     * @param main what it does at each start, which may be another release or another role
     * @return the node
     */
    public SimulatedNode<A> add(Main<A> main) {
        SimulatedNode<A> node = launch(main);
        world.change(node + " starts");
        var _ = node.app();
        return node;
    }

    /** {@return the nodes in the order in which they were added, also those that are down} */
    public List<SimulatedNode<A>> nodes() {
        simulation.baton.enter();
        return List.copyOf(nodes);
    }

    /**
     * {@return a node}
     *
     * @param number from 1, as in its name
     */
    public SimulatedNode<A> node(int number) {
        if (number < 1 || number > nodes().size()) {
            throw new IllegalArgumentException(
                    "The nodes have the numbers 1 to " + nodes.size() + ", but got " + number);
        }
        return nodes.get(number - 1);
    }

    /**
     * Uses the application as a client behind a load balancer would: on any node that is up, and again if a fault spoils
     * that. So give its messages ids. A call is repeated if its node stops under it, and after the first fault, also if it throws
     * a {@code StoreException}, or an {@code AskException} that says {@code UNREACHABLE}, {@code STOPPED} or {@code TIMEOUT}.
     *
     * @param <R> its result
     * @param call uses the application
     * @return what its last attempt returned
     * @throws RuntimeException any other failure, or the last one after ten minutes of attempts
     */
    public <R extends @Nullable Object> R call(Function<? super A, R> call) {
        long end = simulation.baton.time().after(LONGEST_RECOVERY.toNanos());
        while (true) {
            simulation.await(() -> nodes.stream().anyMatch(SimulatedNode::isUp));
            List<SimulatedNode<A>> up =
                    nodes.stream().filter(SimulatedNode::isUp).toList();
            SimulatedNode<A> node = up.get(world.random.nextInt(up.size()));
            A app = node.app();
            try {
                return node.call(call);
            } catch (RuntimeException e) {
                @SuppressWarnings("ReferenceEquality") // each start makes its own
                boolean nodeEnded = !node.isUp() || node.app() != app;
                if (!(nodeEnded || (world.hasHadFaults() && isCausedByFault(e)))
                        || simulation.baton.time().nanoTime() > end) {
                    throw e;
                }
                simulation.parkOrFail(PAUSE_BEFORE_RETRY.toNanos());
            }
        }
    }

    static boolean isCausedByFault(Throwable failure) {
        return switch (failure) {
            case AskException ask -> CAUSED_BY_FAULTS.contains(ask.reason());
            case CompletionException wrapper -> wrapper.getCause() != null && isCausedByFault(wrapper.getCause());
            default -> failure instanceof StoreException;
        };
    }

    /**
     * Like {@link #call}, with no result.
     *
     * @param call uses the application
     */
    public void run(Consumer<? super A> call) {
        call(app -> {
            call.accept(app);
            return true;
        });
    }

    /**
     * Takes the database away from all nodes.
     *
     * @param time for how long
     */
    public void loseDatabase(Duration time) {
        nodes().forEach(node -> node.loseDatabase(time));
    }

    /**
     * Moves the clock by which the database judges leases.
     *
     * @param by forward, or if negative, back
     */
    public void skewDatabaseClock(Duration by) {
        world.skewDatabaseClock(by);
    }

    /**
     * Moves every date forward at once: the nodes', the database's and the simulation's. Durable timers that have come due
     * fire within seconds. Use it for long waits, since nodes keep renewing their leases and so take steps while time passes.
     *
     * @param time how far
     */
    public void skipTime(Duration time) {
        Target.nanos(time, "time");
        List<SimulatedNode<A>> all = nodes();
        world.skip(time);
        all.forEach(node -> node.moveClock(time));
    }

    /**
     * Injects faults of every kind that {@link SimulatedNode} and this class have, and clean restarts, at random moments from
     * now on. Each lasts up to 12 seconds, and they may overlap. This replaces those that are left from an earlier call.
     *
     * @param count how many
     * @param meanSteps how many steps of the simulation lie between two on average; an ask to another node takes about 25
     * @throws IllegalArgumentException if the count is negative or the mean is not positive
     */
    public void injectFaults(int count, int meanSteps) {
        if (count < 0 || meanSteps < 1) {
            throw new IllegalArgumentException(
                    "Random faults need count >= 0 and meanSteps >= 1, but got " + count + " and " + meanSteps);
        }
        simulation.baton.enter();
        randomFaults.plan(count, meanSteps);
    }

    /**
     * Ends all faults, and blocks until the cluster is whole again: every node that was not stopped is up and ready, they reach
     * each other, and they agree on an owner for each shard of each hosted type. Call it before the final checks.
     *
     * @throws AssertionError if that takes over ten minutes
     */
    public void heal() {
        endFaults();
        long end = simulation.baton.time().after(LONGEST_RECOVERY.toNanos());
        for (long pause = 5_000_000; !isWhole(); pause = Math.min(2 * pause, PAUSE_BEFORE_RETRY.toNanos())) {
            if (simulation.baton.time().nanoTime() > end) {
                throw new AssertionError(
                        "The cluster did not recover within " + LONGEST_RECOVERY + " of its last fault");
            }
            simulation.parkOrFail(pause);
        }
    }

    private void endFaults() {
        injectFaults(0, 1);
        world.heal();
        nodes.forEach(SimulatedNode::heal);
    }

    private boolean isWhole() {
        List<SimulatedNode<A>> running =
                nodes.stream().filter(node -> !node.isStopped()).toList();
        if (randomFaults.isRestarting()
                || !running.stream()
                        .allMatch(node -> node.isUp() && node.cluster().isReady())) {
            return false;
        }
        List<ClusterStatus> views =
                running.stream().flatMap(node -> node.status().stream()).toList();
        List<Long> ids = views.stream().map(ClusterStatus::id).sorted().toList();
        return views.stream()
                .allMatch(view -> view.nodes().stream().allMatch(NodeInfo::reachable)
                        && view.nodes().stream().map(NodeInfo::id).toList().equals(ids)
                        && ids.stream().allMatch(world.database::isMember)
                        && view.isBalanced());
    }

    private void shutDown() {
        endFaults();
        simulation.await(() -> !randomFaults.isRestarting());
        simulation.concurrently(
                nodes.stream().<Simulation.Client>map(node -> node::stop).toArray(Simulation.Client[]::new));
    }
}
