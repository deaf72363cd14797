package dev.troupe.testkit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.AskException;
import dev.troupe.durable.StoreException;
import dev.troupe.testkit.SimulatedCluster;
import dev.troupe.testkit.SimulatedNode;
import dev.troupe.testkit.Simulation;
import dev.troupe.workflow.RunState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** One schedule: callers use a billing application on any node while a release is rolled out, or rolled back (C5). */
final class ReleaseSchedule {
    private static final List<String> ACCOUNTS = List.of("a", "b", "c", "d", "e");
    private static final Duration LONGEST_DRAIN = Duration.ofMinutes(5);

    private final Simulation simulation;
    private final RandomGenerator random;
    private final Set<String> projected = new HashSet<>();
    private final SimulatedCluster.Main<Billing> older = (_, node) -> OlderBilling.start(node.durable(), projected);
    private final SimulatedCluster.Main<Billing> newer = (_, node) -> NewerBilling.start(node.durable(), projected);
    private final SimulatedCluster<Billing> cluster;
    private final LedgerHistory history = new LedgerHistory();
    private final List<String> approved = new ArrayList<>();
    private int operations;
    private boolean callsMayFail;
    private boolean deployed;

    private ReleaseSchedule(Simulation simulation) {
        this.simulation = simulation;
        random = new SplittableRandom(simulation.random().nextLong());
        cluster = SimulatedCluster.start(simulation, 3, older);
    }

    /** The first new node stops half-way. No call fails, unless there are faults too. */
    static void rollForward(Simulation simulation, boolean withFaults) throws InterruptedException {
        var schedule = new ReleaseSchedule(simulation);
        SimulatedCluster<Billing> cluster = schedule.cluster;
        if (withFaults) {
            schedule.callsMayFail = true;
            cluster.injectFaults(3, 300);
        }
        schedule.underLoad(() -> {
            cluster.node(1).deploy(schedule.newer);
            simulation.sleep(Duration.ofMillis(schedule.random.nextInt(150)));
            cluster.node(2).deploy(schedule.newer);
            cluster.node(1).stop();
        });
        schedule.drainAndAudit(cluster.node(3));
    }

    /** Every node goes back to the older release, whose callers carry on. Nothing is lost once a newer node returns. */
    static void rollBack(Simulation simulation) throws InterruptedException {
        var schedule = new ReleaseSchedule(simulation);
        SimulatedNode<Billing> first = schedule.cluster.node(1);
        schedule.underLoad(() -> first.deploy(schedule.newer));
        schedule.callsMayFail = true;
        schedule.underLoad(() -> {
            first.deploy(schedule.older);
            simulation.sleep(Duration.ofMillis(100));
        });
        simulation.sleep(Duration.ofSeconds(schedule.random.nextInt(8)));
        first.deploy(schedule.newer);
        for (String account : ACCOUNTS) { // its first calls may reach older nodes that have not seen it yet
            schedule.history.require(account, "back " + account);
            first.call(billing -> billing.bill(account, "back " + account));
        }
        schedule.drainAndAudit(schedule.cluster.node(2));
    }

    private void underLoad(Simulation.Client deployment) {
        deployed = false;
        Simulation.Client deployer = () -> {
            deployment.run();
            deployed = true;
        };
        simulation.concurrently(
                deployer, () -> repeat(this::useAccount), () -> repeat(this::useAccount), () -> repeat(this::order));
    }

    private void repeat(Runnable request) throws InterruptedException {
        for (int count = 0; count < 4 || (!deployed && count < 12); count++) {
            request.run();
            simulation.sleep(Duration.ofMillis(random.nextInt(40)));
        }
    }

    private void useAccount() {
        String account = ACCOUNTS.get(random.nextInt(ACCOUNTS.size()));
        List<String> sent = List.of("note " + ++operations, "bill " + operations);
        history.allow(sent.getFirst());
        history.allow("reminder " + sent.getFirst());
        history.allow(sent.getLast());
        history.requireOrder(account, sent);
        boolean tellFirst = random.nextBoolean();
        attempt(billing -> {
            if (tellFirst && billing.note(account, sent.getFirst())) {
                history.require(account, sent.getFirst());
                history.require(account, "reminder " + sent.getFirst());
            }
            history.answered(account, billing.bill(account, sent.getLast()));
            history.require(account, sent.getLast());
        });
    }

    private void order() {
        String id = "order-" + ++operations;
        if (attempt(billing -> billing.startOrder(id))
                && attempt(billing -> assertThat(billing.approve(id)).isTrue())) {
            approved.add(id);
            attempt(billing -> assertThat(billing.state(id))
                    .as("C5: " + id)
                    .matches(state -> callsMayFail || state != RunState.STUCK));
        }
    }

    /** Makes a call once, on any node. It is not repeated, since another release would send other content. */
    @SuppressWarnings("ReferenceEquality") // each start of a node makes its own
    private boolean attempt(Consumer<Billing> call) {
        List<SimulatedNode<Billing>> up =
                cluster.nodes().stream().filter(SimulatedNode::isUp).toList();
        if (up.isEmpty()) {
            return false;
        }
        SimulatedNode<Billing> node = up.get(random.nextInt(up.size()));
        Billing app = node.app();
        try {
            return node.call(billing -> {
                call.accept(billing);
                return true;
            });
        } catch (RuntimeException e) {
            boolean nodeStopped = !node.isUp() || node.app() != app;
            if (!nodeStopped && !(callsMayFail && (e instanceof AskException || e instanceof StoreException))) {
                throw new AssertionError("C5: a call on " + node + " failed", e);
            }
            return false;
        }
    }

    /** The audit runs on a node that still has the older release. */
    private void drainAndAudit(SimulatedNode<Billing> auditor) throws InterruptedException {
        cluster.heal();
        for (String id : approved) {
            assertThat(auditor.<String>call(billing -> billing.result(id, LONGEST_DRAIN)))
                    .isEqualTo(id + " 5 ann");
        }
        var logs = new TreeMap<String, List<String>>();
        Instant end = simulation.clock().instant().plus(LONGEST_DRAIN);
        for (long millis = 50;
                logs.isEmpty()
                        || (!history.isComplete(logs)
                                && simulation.clock().instant().isBefore(end));
                millis *= 2) {
            simulation.sleep(Duration.ofMillis(millis));
            String operation = "audit " + millis;
            history.allow(operation);
            ACCOUNTS.forEach(account -> logs.put(account, auditor.call(billing -> billing.bill(account, operation))));
        }
        history.audit(logs);
        for (long millis = 20; !logs.values().stream().allMatch(projected::containsAll); millis *= 2) {
            assertThat(simulation.clock().instant())
                    .as("C5: the projection has not stalled")
                    .isBefore(end);
            simulation.sleep(Duration.ofMillis(millis));
        }
        assertThat(auditor.<Integer>call(Billing::deadLetters))
                .as("C5: no mail was given up")
                .isZero();
    }
}
