package dev.troupe.testkit;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.cluster.Cluster;
import dev.troupe.cluster.spi.ClusterStatus;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.testkit.simulate.Machine;
import dev.troupe.testkit.simulate.SharedDatabase;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One process of a {@link SimulatedCluster}, through all of its restarts. A fault begins at once, and its method does not
 * wait for the fault to end.
 *
 * @param <A> what the application gives the test to work with
 */
public final class SimulatedNode<A> {
    private static final Duration DOWNTIME_AFTER_FAILED_START = Duration.ofSeconds(1);

    private final ClusterWorld world;
    private final Simulation simulation;
    private final String name;
    private final SharedDatabase.Route database;
    private final ProcessLifetimes<A> lifetimes;

    // Only the thread that has the baton.
    private SimulatedCluster.Main<A> main;
    private @Nullable Cluster cluster; // of the present lifetime
    private Duration skew;
    private boolean stopped;
    private boolean leaving;

    SimulatedNode(ClusterWorld world, String name, SimulatedCluster.Main<A> main) {
        this.world = world;
        this.simulation = world.simulation;
        this.name = name;
        this.main = Objects.requireNonNull(main, "The main function is null");
        database = world.database.new Route();
        skew = world.skipped();
        lifetimes = new ProcessLifetimes<>(simulation, name, this::join);
        lifetimes.start(Duration.ZERO);
    }

    /** A start that a fault spoils ends the process, which then starts again, as under a service manager. */
    private @Nullable A join(ActorSystem system, Machine machine) throws Exception {
        machine.setClockSkew(skew);
        try {
            Cluster joined = world.join(system, database.storeFor(machine), name);
            cluster = joined;
            ProcessLifetimes.injectCrashes(simulation, joined.durable());
            return Objects.requireNonNull(main.start(system, joined), "The main function returned null");
        } catch (RuntimeException e) {
            if (!world.hasHadFaults() || !SimulatedCluster.isCausedByFault(e)) {
                throw e;
            }
            simulation.note(name + " fails to start: " + e.getMessage());
            end();
            lifetimes.start(DOWNTIME_AFTER_FAILED_START);
            return null;
        }
    }

    private void end() {
        lifetimes.kill();
        world.network.reset(name);
        cluster = null;
        leaving = false;
    }

    /** {@return its name, which is that of its actor system: {@code node-1} for the first} */
    public String name() {
        return name;
    }

    /** {@return whether its main function has returned, and it has not been killed or begun to stop since} */
    public boolean isUp() {
        return lifetimes.current().app != null && !leaving;
    }

    /** {@return what its main function returned} It blocks until the node is up. */
    public A app() {
        simulation.await(this::isUp);
        return lifetimes.app();
    }

    /** {@return its membership} It blocks until the node is up. */
    @SuppressWarnings("exports") // a transitive requirement would make every user compile against the cluster module
    public Cluster cluster() {
        var _ = app();
        return Objects.requireNonNull(cluster);
    }

    /**
     * Runs a function once, on a new thread of this node, as a request from outside would be. It blocks until the node is up,
     * and then until the function returns. A pause of the node holds the function too.
     *
     * @param <R> its result
     * @param call uses the application
     * @return what the function returned
     * @throws AskException with {@code UNREACHABLE} if the node is killed or stops first
     */
    public <R extends @Nullable Object> R call(Function<? super A, R> call) {
        A app = app();
        Machine machine = lifetimes.current().machine;
        var outcome = new CompletableFuture<R>();
        Thread caller = Thread.currentThread();
        simulation.baton.fork(machine, "a request to " + name, () -> {
            try {
                outcome.complete(call.apply(app));
            } catch (RuntimeException e) {
                outcome.completeExceptionally(e);
            }
            simulation.baton.unpark(caller);
            return true;
        });
        simulation.await(() -> outcome.isDone() || machine.isDead());
        if (!outcome.isDone()) {
            throw new AskException(
                    AskException.Reason.UNREACHABLE, true, "UNREACHABLE: " + name + " ended during the call", null);
        } else if (outcome.isCompletedExceptionally()) {
            throw (RuntimeException) outcome.exceptionNow();
        }
        return outcome.resultNow();
    }

    // ---- Starts and stops

    /**
     * Kills the process. None of its threads runs any further, and its connections close.
     *
     * @param downtime how long until it starts again, unless it had been stopped
     */
    public void kill(Duration downtime) {
        Target.nanos(downtime, "downtime");
        world.fault(name + " is killed");
        end();
        if (!stopped) {
            lifetimes.start(downtime);
        }
    }

    /** Closes its actor system, so that it leaves cleanly, and blocks until it has. It stays down until it is deployed. */
    public void stop() {
        if (stopped) {
            simulation.await(() -> !leaving);
            return;
        }
        simulation.await(() -> isUp() || stopped);
        if (!stopped) {
            world.change(name + " stops");
            stopped = true;
            leaving = true;
            ProcessLifetimes.Lifetime<A> last = lifetimes.current();
            simulation.baton.fork(last.machine, "the shutdown of " + name, () -> {
                Objects.requireNonNull(last.system).close();
                end();
                return true;
            });
        }
        simulation.await(() -> !leaving);
    }

    /** Stops the node cleanly and starts it again. It blocks until it is up. */
    public void restart() {
        deploy(main);
    }

    /**
     * Stops the node cleanly if it runs, and starts another release of the application on it. It blocks until it is up.
     *
     * @param release what the node does at each start from now on
     */
    public void deploy(SimulatedCluster.Main<A> release) {
        // First, since an injected fault may restart the node while it is stopping.
        main = Objects.requireNonNull(release, "The main function is null");
        stop();
        if (stopped) {
            world.change(name + " starts");
            stopped = false;
            lifetimes.start(Duration.ZERO);
        }
        simulation.await(() -> isUp() || stopped);
    }

    // ---- Faults

    /**
     * Holds all of its threads, as a long garbage collection would. Its clocks run on.
     *
     * @param time for how long
     */
    public void pause(Duration time) {
        long nanos = Target.nanos(time, "time");
        world.fault(name + " pauses for " + time);
        simulation.baton.suspend(lifetimes.current().machine, nanos);
    }

    /**
     * Loses all that it and another node send each other. Each end notices within five seconds.
     *
     * @param other the node at the far end
     * @param time for how long
     */
    public void cutLink(SimulatedNode<?> other, Duration time) {
        world.cut(name, other.name, time);
    }

    /**
     * Holds back all that it sends to another node.
     *
     * @param other the node at the far end
     * @param delay how much later each packet arrives
     * @param time for how long
     */
    public void delayLink(SimulatedNode<?> other, Duration delay, Duration time) {
        world.delay(name, other.name, delay, time);
    }

    /**
     * Fails its use of the database. An access that is under way may take effect all the same.
     *
     * @param time for how long
     */
    public void loseDatabase(Duration time) {
        long nanos = Target.nanos(time, "time");
        world.fault(name + " loses the database for " + time);
        database.fail(nanos);
    }

    /** Has its next commit be stored, at once or a little later, while the node is told that the connection broke. */
    public void loseCommitAnswer() {
        world.fault(name + " will lose the answer to a commit");
        database.loseCommitAnswer();
    }

    /** Has the database forget its lease, while by its own clock the lease still runs. It has no effect on a node that is down. */
    public void declareDead() {
        simulation.baton.enter();
        if (cluster != null) {
            world.fault(name + " is declared dead");
            world.database.declareDead(cluster.nodeId());
        }
    }

    /**
     * Moves its date. Timeouts and leases do not go by the date. It stays so through restarts.
     *
     * @param by forward, or if negative, back
     */
    public void skewClock(Duration by) {
        world.fault(name + "'s clock moves by " + by);
        moveClock(by);
    }

    /** Has a fault strike between the node's decision to make its next commit and the database's taking it. */
    void beforeNextCommit(Runnable fault) {
        database.beforeNextCommit(fault);
    }

    void moveClock(Duration by) {
        skew = skew.plus(by);
        lifetimes.current().machine.setClockSkew(skew);
    }

    /** Ends its faults. A downtime runs out by itself. */
    void heal() {
        database.heal();
        simulation.baton.resume(lifetimes.current().machine);
        moveClock(world.skipped().minus(skew));
    }

    boolean isStopped() {
        return stopped && !leaving;
    }

    Optional<ClusterStatus> status() {
        return isUp() ? ClusterStatus.of(Objects.requireNonNull(lifetimes.current().system)) : Optional.empty();
    }

    @Override
    public String toString() {
        return name;
    }
}
