package dev.troupe.core.cell;

import dev.troupe.ActorSystem;
import dev.troupe.core.mailbox.Signal;
import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes a system (G10): drain, stop, and past the deadline, interrupt. */
final class Shutdown {
    private static final Logger log = LoggerFactory.getLogger(ActorSystem.class);
    private static final long GRACE_NANOS = 2_000_000_000; // for interrupted actors, and again for other threads
    private static final String CLOSING = "the system to close";
    private static final int INTERRUPTS = 10;
    private static final int LATE_ACTORS_NAMED = 20;

    private final ActorTree tree;
    private final MailContext mailContext;
    private final Set<SystemExtension> extensions = new LinkedHashSet<>(); // guarded by this
    private final AtomicReference<@Nullable Thread> closer = new AtomicReference<>();
    private volatile boolean done;

    // The closer only.
    private final Set<Envelope> lateTurns = new HashSet<>();
    private boolean interrupted;

    Shutdown(ActorTree tree) {
        this.tree = tree;
        this.mailContext = tree.mailContext();
    }

    synchronized void attach(SystemExtension extension) {
        if (closer.get() != null) {
            throw new IllegalStateException("The actor system " + tree.name() + " is closed");
        }
        extensions.add(extension);
    }

    synchronized void detach(SystemExtension extension) {
        extensions.remove(extension);
    }

    synchronized List<SystemExtension> extensions() {
        return List.copyOf(extensions);
    }

    void close() {
        ThreadContext context = ThreadContext.current();
        if (context.isInside(mailContext)) {
            if (closer.get() == null) {
                mailContext.scheduler().forkPlatform("closer", tree::close); // an actor cannot wait for its own end
            }
        } else if (closer.compareAndSet(null, Thread.currentThread())) {
            try {
                run();
            } finally {
                done = true;
            }
        } else if (!Thread.currentThread().equals(closer.get())) {
            mailContext.await(CLOSING, Target.FOREVER, () -> done);
        }
    }

    /** Makes the closing thread check its condition again. */
    void wake() {
        Thread thread = closer.get();
        if (thread != null && !done) {
            mailContext.unpark(thread);
        }
    }

    private void run() {
        interrupted = Thread.interrupted();
        List<SystemExtension> attached = extensions().reversed();
        step(attached, SystemExtension::leave);
        mailContext.refuseOutsiders();
        tree.visit(actor -> {
            if (actor instanceof Cell<?> cell && !cell.isIdle()) {
                cell.signalControl(); // cuts a backoff short, even one that is just beginning
            }
            return true;
        });
        long start = now();
        long limit = Target.nanos(mailContext.limits().close(), "limit");
        BooleanSupplier drained = () -> attached.stream().allMatch(SystemExtension::isDrained);
        boolean onTime = await(() -> drained.getAsBoolean() && tree.isAtRest() && drained.getAsBoolean(), start, limit);
        if (!onTime) {
            nameLateActors();
        }
        step(attached, SystemExtension::beforeActorsStop);
        List<Family> families = tree.rootFamilies();
        BooleanSupplier stopped = () -> families.stream().allMatch(Family::isEmpty);
        families.forEach(family -> family.close(onTime));
        if (!onTime || !await(stopped, start, limit)) {
            if (onTime) {
                nameLateActors();
            }
            force(stopped);
        }
        step(attached, SystemExtension::afterActorsStop);
        mailContext.taskScheduler().close(stopped.getAsBoolean() ? GRACE_NANOS : GRACE_NANOS / INTERRUPTS);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void force(BooleanSupplier stopped) {
        for (int round = 0; round < INTERRUPTS; round++) {
            tree.visit(cell -> {
                cell.requestStop(false);
                return true;
            });
            if (round == INTERRUPTS / 2
                    && mailContext.turns().stream().anyMatch(context -> isSpared(context.envelope()))) {
                nameLateActors();
            }
            for (ThreadContext context : mailContext.turns()) {
                Envelope running = context.envelope();
                if (running != null && (round > INTERRUPTS / 2 || !isSpared(running))) {
                    mailContext.scheduler().interrupt(context.thread());
                }
            }
            if (await(stopped, now(), GRACE_NANOS / INTERRUPTS)) {
                return;
            }
        }
        log.error("Closing {}: these actors ignore interrupts and are left running: {}", tree.name(), busyActors());
    }

    /** A hook that began after the deadline gets half of the grace period before it is interrupted. */
    private boolean isSpared(@Nullable Envelope running) {
        return running instanceof Signal && !lateTurns.contains(running);
    }

    private void nameLateActors() {
        mailContext.turns().stream()
                .map(ThreadContext::envelope)
                .filter(Objects::nonNull)
                .forEach(lateTurns::add);
        log.warn(
                "Closing {}: these actors did not finish within {} and are interrupted: {}",
                tree.name(),
                mailContext.limits().close(),
                busyActors());
    }

    private String busyActors() {
        var paths = new ArrayList<String>();
        boolean all = tree.visit(cell -> {
            if (!cell.isIdle() && !cell.isSuspended()) {
                paths.add(cell.path());
            }
            return paths.size() < LATE_ACTORS_NAMED;
        });
        return String.join(", ", paths) + (all ? "" : ", ...");
    }

    /** An interrupt does not cut the shutdown short, since that would lose accepted mail. */
    private boolean await(BooleanSupplier condition, long start, long limit) {
        while (true) {
            Wait.Outcome outcome = mailContext.await(CLOSING, limit - (now() - start), condition);
            if (outcome != Wait.Outcome.INTERRUPTED) {
                return outcome == Wait.Outcome.OVER;
            }
            interrupted |= Thread.interrupted();
        }
    }

    private void step(List<SystemExtension> attached, Consumer<SystemExtension> step) {
        for (SystemExtension extension : attached) {
            try {
                step.accept(extension);
            } catch (Throwable e) {
                log.error("Closing {}: {} failed to close", tree.name(), extension, e);
            }
        }
    }

    private long now() {
        return mailContext.scheduler().timeouts().nanoTime();
    }
}
