package dev.troupe.testkit;

import dev.troupe.ActorSystem;
import dev.troupe.DeadLetter;
import dev.troupe.Pid;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.testkit.check.FailureWatch;
import dev.troupe.testkit.check.UnclaimedEvents;
import dev.troupe.testkit.time.Timetable;
import dev.troupe.testkit.time.WatchedScheduler;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An actor system for one test. {@link #close} fails the test if an actor crashed or a message became a dead letter
 * without the test expecting it (<a href="{@docRoot}/index.html#G3">G3</a>, <a href="{@docRoot}/index.html#G8">G8</a>),
 * or if a message changed after it was sent (<a href="{@docRoot}/index.html#G1">G1</a>). With JUnit, an {@link
 * ActorTest} makes and closes it.
 *
 * <p>The {@code expect} methods wait for 10 seconds, and then throw an {@link AssertionError}.
 *
 * <!-- given: record Reminder(Pid<String> to) implements Actor<String> { public void receive(Context<String> c, String m) {} } -->
 * {@snippet :
 * try (var kit = TestKit.withManualClock()) {
 *     Probe<String> probe = kit.probe();
 *     kit.system().spawn(() -> new Reminder(probe.pid()));
 *
 *     kit.advance(Duration.ofDays(1));
 *
 *     probe.expect("Time to pay");
 * }
 * }
 */
public sealed class TestKit implements AutoCloseable permits Simulation {
    static final Duration PATIENCE = Duration.ofSeconds(10);

    static {
        initialize("dev.troupe.core.spi.TestKitExports");
    }

    final FailureWatch audit;
    private final SystemRuntime systemRuntime;
    private final @Nullable Timetable manualTime;
    private final AtomicInteger probes = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();

    TestKit(ActorSystem system, @Nullable Timetable manualTime) {
        this.manualTime = manualTime;
        systemRuntime = SystemRuntime.of(system);
        audit = new FailureWatch(systemRuntime.mailContext());
        audit.watch(systemRuntime);
        audit.allowChangesIn(TestKit.class);
        audit.allowChangesIn(Probe.class);
    }

    /** A module on the module path shows its internals to a kit on the class path once this class is initialized. */
    static void initialize(String exports) {
        try {
            Class.forName(exports);
        } catch (ClassNotFoundException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** Starts a system with the default settings. */
    public static TestKit create() {
        return create(ActorSystem.builder("test"));
    }

    /** Starts a system with these settings. */
    public static TestKit create(ActorSystem.Builder settings) {
        return start(settings, null);
    }

    /**
     * Starts a system whose timers, backoffs, idle times and dates move only with {@link #advance}, from the first
     * moment of 2030. Timeouts stay on the real clock, so that a test which waits in vain still ends.
     */
    public static TestKit withManualClock() {
        return withManualClock(ActorSystem.builder("test"));
    }

    /** Like {@link #withManualClock()}, with these settings. */
    public static TestKit withManualClock(ActorSystem.Builder settings) {
        return start(settings, new Timetable());
    }

    private static TestKit start(ActorSystem.Builder settings, @Nullable Timetable time) {
        return new TestKit(SystemRuntime.create(settings, real -> new WatchedScheduler(real.get(), time)), time);
    }

    /** Returns the system. */
    public final ActorSystem system() {
        return systemRuntime.system();
    }

    /** Starts a probe. */
    public final <T> Probe<T> probe() {
        return probe("probe-" + probes.incrementAndGet());
    }

    /** Starts a probe under a name, which shows in failures. */
    public final <T> Probe<T> probe(String name) {
        return new Probe<>(this, name);
    }

    /** Returns the system's clock, for code under test that reads the time. */
    public final InstantSource clock() {
        return mailContext().scheduler().clock()::now;
    }

    /**
     * Blocks until nothing more happens unless time passes or the test acts: each actor is idle or waits for another,
     * piped work has ended or is blocked, and each projection has caught up or is stalled.
     *
     * @throws AssertionError if something is still at work after 10 seconds
     */
    public void settle() {
        var scheduler = (WatchedScheduler) mailContext().scheduler();
        long start = System.nanoTime();
        for (List<String> busy = scheduler.atWork(systemRuntime);
                !busy.isEmpty();
                busy = scheduler.atWork(systemRuntime)) {
            long waited = System.nanoTime() - start;
            if (waited > PATIENCE.toNanos() || Thread.currentThread().isInterrupted()) {
                throw new AssertionError("The system did not settle. Still at work: " + String.join(", ", busy));
            }
            scheduler.park(1 + waited / 4);
        }
    }

    /**
     * Moves the clock. Each timer fires at its own time, and the actors {@link #settle} before the first and after
     * each, so a timer that one of them sets on the way fires too.
     *
     * @throws IllegalStateException if the system is on the real clock
     */
    public void advance(Duration time) {
        if (manualTime == null) {
            throw new IllegalStateException("This system is on the real clock. Use @ActorTest(manualClock = true) or"
                    + " TestKit.withManualClock().");
        }
        long end = manualTime.after(Target.nanos(time, "time"));
        do {
            settle();
        } while (manualTime.runNext(end));
        manualTime.moveTo(end);
    }

    /**
     * Waits for an actor to crash with this type. That crash no longer fails the test.
     *
     * @return what the actor threw
     * @throws AssertionError if no actor crashes with this type within 10 seconds
     */
    public final <E extends Throwable> E expectCrash(Class<E> type) {
        return audit.claimCrash(type, PATIENCE);
    }

    /**
     * Waits for a dead letter with this reason, which then no longer fails the test. A message that crashed its handler
     * counts as a crash instead.
     *
     * @throws AssertionError if there is none within 10 seconds
     */
    public final DeadLetter expectDeadLetter(DeadLetter.Reason reason) {
        return audit.claimDeadLetter(reason, PATIENCE);
    }

    /**
     * Waits for an actor to stop, and returns the crash that ended it, if any. For an entity of this system a
     * passivation counts too, and one that is not running has stopped already.
     */
    public final Optional<Throwable> expectStop(Pid<?> pid) {
        var stops = new UnclaimedEvents<Optional<Throwable>>(mailContext());
        Runnable unwatch = Target.of(pid).watch(new Target.Watcher() {
            @Override
            public void stopped(@Nullable Throwable cause) {
                stops.add(Optional.ofNullable(cause));
            }

            @Override
            public boolean keepsRunning() {
                return false;
            }
        });
        try {
            return stops.claim(_ -> true, PATIENCE)
                    .orElseThrow(() -> new AssertionError(pid.path() + " did not stop within " + PATIENCE));
        } finally {
            unwatch.run();
        }
    }

    /** Lets any number of crashes that match pass, whether they come before or after this call. */
    public final void allowCrashes(Predicate<? super Throwable> which) {
        audit.allowCrashes(which);
    }

    /** Lets any number of dead letters that match pass, whether they come before or after this call. */
    public final void allowDeadLetters(Predicate<? super DeadLetter> which) {
        audit.allowDeadLetters(which);
    }

    /** Lets objects of this type change inside later messages, for one that is thread-safe or only fills a cache. */
    public final void allowChangesIn(Class<?> type) {
        audit.allowChangesIn(type);
    }

    /**
     * Closes the system, which lets its mail finish (<a href="{@docRoot}/index.html#G10">G10</a>), and gives the
     * verdict. A second call does nothing.
     *
     * @throws AssertionError that lists the unexpected crashes and dead letters, and the messages that changed
     */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            system().close();
            audit.verify();
        }
    }

    final MailContext mailContext() {
        return systemRuntime.mailContext();
    }
}
