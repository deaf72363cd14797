package dev.troupe.testkit;

import dev.troupe.ActorSystem;
import dev.troupe.DeadLetter;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.testkit.simulate.Baton;
import dev.troupe.testkit.simulate.Machine;
import dev.troupe.testkit.simulate.ScheduleLog;
import dev.troupe.testkit.simulate.SimulatedScheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;

/**
 * A {@link TestKit} in which one thread runs at a time, and a seed decides which one after each turn, send and wait.
 * The actors, mailboxes and asks are the real ones. Time is virtual: a step takes up to 0.1 ms, or now and then 5 ms,
 * and when nothing can run, the clock jumps to the next timer or timeout. The same seed gives the same run, provided
 * that the code under test takes time from {@link #clock}, chance from {@link #random} and threads from Troupe or
 * {@link #concurrently}.
 *
 * <p>With JUnit, use {@link SimulatedTest}.
 *
 * {@snippet :
 * Simulation.explore(500, simulation -> {
 *     Probe<String> shop = simulation.probe();
 *     simulation.concurrently(() -> shop.pid().tell("tea"), () -> shop.pid().tell("milk"));
 *     assertEquals(Set.of("tea", "milk"), Set.copyOf(shop.next(2)));
 * });
 * }
 */
public final class Simulation extends TestKit {
    private static final String SEED_PROPERTY = "troupe.seed";
    private static final String SCHEDULES_PROPERTY = "troupe.schedules";

    private static final List<String> OWN_ACTORS =
            List.of(Probe.class.getName(), "dev.troupe.durable.entity.", "dev.troupe.workflow.run.");

    final Baton baton;
    private final long seed;
    private final ScheduleLog history;
    private final RandomGenerator faults;
    private final Deque<Runnable> closeFirst = new ArrayDeque<>();
    private final List<Runnable> afterwards = new CopyOnWriteArrayList<>();
    private final List<Thread> waitingForProcesses = new ArrayList<>(); // only the thread that has the baton
    private volatile double crashChance;
    private volatile boolean injected;

    /** The body of a simulated test. */
    @FunctionalInterface
    public interface Scenario {
        /** Runs one schedule. Whatever it throws fails that schedule. */
        void run(Simulation simulation) throws Exception;
    }

    /** One of several callers. */
    @FunctionalInterface
    public interface Client {
        /** Does its work. Whatever it throws fails the schedule. */
        void run() throws Exception;
    }

    private Simulation(long seed, Baton baton, ScheduleLog history) {
        super(start("simulation", baton, baton.home()), null);
        this.seed = seed;
        this.baton = baton;
        this.history = history;
        faults = new SplittableRandom(baton.chance().nextLong());
        observe(mailContext());
        allowCrashes(InjectedCrash.class::isInstance);
        allowDeadLetters(letter -> injected && letter.reason() == DeadLetter.Reason.STOPPED);
    }

    private static ActorSystem start(String name, Baton baton, Machine machine) {
        ActorSystem system =
                SystemRuntime.create(ActorSystem.builder(name), _ -> new SimulatedScheduler(baton, machine));
        // The first observer, so that a sender has the baton before any other sees its message.
        SystemRuntime.of(system).mailContext().observeUnguarded(new Observer() {
            @Override
            public void sending(Target<?> target, Envelope envelope, ThreadContext context) {
                baton.maybeYield();
            }
        });
        return system;
    }

    /**
     * Runs a scenario with the seeds 1, 2 and so on, and blocks until all have passed. The system property
     * {@code troupe.schedules} replaces their number, and {@code troupe.seed} replays one instead.
     *
     * @throws AssertionError for the first that fails, with its seed and its order of messages
     */
    public static void explore(int schedules, Scenario scenario) {
        seeds(schedules).forEach(seed -> replay(seed, scenario));
    }

    static LongStream seeds(int schedules) {
        String only = System.getProperty(SEED_PROPERTY);
        long count = Long.parseLong(System.getProperty(SCHEDULES_PROPERTY, Integer.toString(schedules)));
        if (count < 1) {
            throw new IllegalArgumentException("A simulation needs at least 1 schedule, but got " + count);
        }
        return only == null ? LongStream.rangeClosed(1, count) : LongStream.of(Long.parseLong(only));
    }

    /**
     * Runs a scenario with one seed, and blocks until it has passed.
     *
     * @throws AssertionError if it fails, with the seed and the order of messages
     */
    public static void replay(long seed, Scenario scenario) {
        Objects.requireNonNull(scenario, "The scenario is null");
        var baton = new Baton(seed);
        var history = new ScheduleLog(baton.time());
        var simulation = new Simulation(seed, baton, history);
        Throwable failure = baton.run(() -> {
            scenario.run(simulation);
            simulation.close();
            return true;
        });
        simulation.afterwards.forEach(Runnable::run);
        if (failure != null) {
            throw new AssertionError(
                    "The schedule with seed " + seed + " failed. Replay it with @SimulatedTest(seed = " + seed
                            + ") or -D"
                            + SEED_PROPERTY + "=" + seed + ".\n" + failure + "\n\nThe order of messages:\n"
                            + String.join("\n", history.lines()),
                    failure);
        }
    }

    /** Returns this schedule's seed. */
    public long seed() {
        return seed;
    }

    /** Returns random numbers that follow from the seed, for the test and the code under test. */
    public RandomGenerator random() {
        return baton.chance();
    }

    /** Returns the latest 500 turns, crashes and dead letters, oldest first, as a failure prints them. */
    public List<String> history() {
        return history.lines();
    }

    /**
     * From now on, each turn crashes with this chance, by an {@link InjectedCrash} just before its handler
     * (<a href="{@docRoot}/index.html#G8">G8</a>), or in a durable actor of a {@link SimulatedProcess}, just after it
     * (<a href="{@docRoot}/index.html#D1">D1</a>). Probes and workflows are spared. These crashes do not fail the test,
     * nor after the first of them does mail to an actor that has stopped. Set the chance to 0 before the final checks.
     *
     * @throws IllegalArgumentException unless it is between 0 and 1
     */
    public void injectCrashes(double chance) {

        if (!(chance >= 0 && chance <= 1)) {
            throw new IllegalArgumentException("A chance must be between 0 and 1, but got " + chance);
        }
        crashChance = chance;
    }

    /** Runs each client on a simulated thread of its own, and blocks until all have ended. */
    public void concurrently(Client... clients) {
        Thread caller = Thread.currentThread();
        var running = new AtomicInteger(clients.length);
        for (int i = 0; i < clients.length; i++) {
            Client client = clients[i];
            baton.fork(baton.home(), "client " + (i + 1), () -> {
                client.run();
                running.decrementAndGet();
                baton.unpark(caller);
                return true;
            });
        }
        while (running.get() > 0) {
            parkOrFail(Target.FOREVER);
        }
    }

    /**
     * Blocks the calling thread for a virtual time. A stand-in for a slow service calls this where the real one would
     * wait, since {@link Thread#sleep} takes real time and stalls the whole simulation.
     */
    public void sleep(Duration time) throws InterruptedException {
        long end = baton.time().after(Target.nanos(time, "time"));
        while (!Thread.interrupted()) {
            if (baton.time().nanoTime() >= end) {
                return;
            }
            baton.park(end - baton.time().nanoTime());
        }
        throw new InterruptedException();
    }

    /** Blocks until no other thread can run unless time passes. */
    @Override
    public void settle() {
        baton.settle();
    }

    /** Lets this much virtual time pass, and then {@link #settle settles}. */
    @Override
    public void advance(Duration time) {
        settle();
        long end = baton.time().after(Target.nanos(time, "time"));
        while (baton.time().nanoTime() < end) {
            parkOrFail(end - baton.time().nanoTime());
        }
        settle();
    }

    void parkOrFail(long nanos) {
        if (Thread.currentThread().isInterrupted()) {
            throw new AssertionError("The test was interrupted while it waited");
        }
        baton.park(nanos);
    }

    /** Stops injecting crashes, closes the system and gives the verdict. It happens by itself after the scenario. */
    @Override
    public void close() {
        crashChance = 0;
        while (!closeFirst.isEmpty()) {
            closeFirst.pop().run();
        }
        super.close();
    }

    /** Starts a further system, as a process that can be killed. */
    ActorSystem startProcess(String name, Machine machine) {
        ActorSystem system = start(name, baton, machine);
        MailContext mailContext = SystemRuntime.of(system).mailContext();
        machine.afterKill(audit.watch(SystemRuntime.of(system)));
        observe(mailContext);
        machine.afterKill(() -> {
            mailContext.refuseOutsiders();
            mailContext.resumeCallbacks();
        });
        return system;
    }

    /** Blocks until a condition holds, which only a start or an end of a process can bring about. */
    void await(BooleanSupplier condition) {
        baton.enter();
        waitingForProcesses.add(Thread.currentThread());
        try {
            while (!condition.getAsBoolean()) {
                parkOrFail(Target.FOREVER);
            }
        } finally {
            waitingForProcesses.remove(Thread.currentThread());
        }
    }

    /** Has those who {@link #await} look again. */
    void processesChanged() {
        baton.enter();
        waitingForProcesses.forEach(baton::unpark);
    }

    void beforeClose(Runnable action) {
        closeFirst.push(action);
    }

    void afterwards(Runnable action) {
        afterwards.add(action);
    }

    void note(String event) {
        history.note(() -> event);
    }

    private void observe(MailContext mailContext) {
        mailContext.observe(history);
        mailContext.observeUnguarded(new Observer() {

            @Override
            public void turnStarting(Envelope envelope, ThreadContext context) {
                maybeCrash(envelope.receiver().actorType());
            }
        });
    }

    /**
     * Spares Troupe's own actors: probes, workflows, and the shell around a durable actor, which is crashed from
     * within.
     */
    void maybeCrash(Class<?> actor) {
        if (crashChance > 0
                && OWN_ACTORS.stream().noneMatch(actor.getName()::startsWith)
                && faults.nextDouble() < crashChance) {
            injected = true;
            throw new InjectedCrash();
        }
    }
}
