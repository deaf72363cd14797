package dev.troupe.core.cell;

import dev.troupe.ActorSystem;
import dev.troupe.core.mail.Envelope;
import dev.troupe.core.mail.MailContext;
import dev.troupe.core.mail.Signal;
import dev.troupe.core.mail.Target;
import dev.troupe.core.mail.ThreadContext;
import dev.troupe.core.mail.Wait;
import java.util.ArrayList;
import java.util.HashSet;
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
    private static final int INTERRUPTS = 10;
    private static final int LATE_ACTORS_NAMED = 20;

    private final SystemRuntime systemRuntime;
    private final MailContext mailContext;
    private final List<Attachment> attachments = new ArrayList<>(); // guarded by this
    private final AtomicReference<@Nullable Thread> closer = new AtomicReference<>();
    private volatile boolean done;

    // The closer only.
    private final Set<Envelope> lateTurns = new HashSet<>();
    private boolean interrupted;

    private record Condition(BooleanSupplier holds) implements Wait {
        @Override
        public boolean getAsBoolean() {
            return holds.getAsBoolean();
        }

        @Override
        public String describe() {
            return "the system to close";
        }
    }

    Shutdown(SystemRuntime systemRuntime) {
        this.systemRuntime = systemRuntime;
        this.mailContext = systemRuntime.mailContext();
    }

    synchronized void attach(Attachment attachment) {
        if (closer.get() != null) {
            throw new IllegalStateException("The actor system " + systemRuntime.name() + " is closed");
        }
        attachments.add(attachment);
    }

    synchronized void detach(Attachment attachment) {
        attachments.remove(attachment);
    }

    synchronized List<Attachment> attachments() {
        return List.copyOf(attachments);
    }

    void close() {
        ThreadContext context = ThreadContext.current();
        if (context.isInside(mailContext)) {
            if (closer.get() == null) {
                mailContext
                        .scheduler()
                        .forkPlatform("closer", systemRuntime::close); // an actor cannot wait for its own end
            }
        } else if (closer.compareAndSet(null, Thread.currentThread())) {
            try {
                run();
            } finally {
                done = true;
            }
        } else if (!Thread.currentThread().equals(closer.get())) {
            context.await(mailContext, new Condition(() -> done), now(), Target.FOREVER);
        }
    }

    /** Has the closer look again. */
    void wake() {
        Thread thread = closer.get();
        if (thread != null && !done) {
            mailContext.unpark(thread);
        }
    }

    private void run() {
        interrupted = Thread.interrupted();
        List<Attachment> attached = attachments().reversed();
        step(attached, Attachment::leave);
        mailContext.refuseOutsiders();
        systemRuntime.visit(cell -> {
            if (!cell.isIdle()) {
                cell.nudge(); // cuts a backoff short, even one that is just beginning
            }
            return true;
        });
        long start = now();
        long limit = Target.nanos(mailContext.limits().close(), "limit");
        BooleanSupplier drained = () -> attached.stream().allMatch(Attachment::isDrained);
        boolean onTime =
                await(() -> drained.getAsBoolean() && systemRuntime.isAtRest() && drained.getAsBoolean(), start, limit);
        if (!onTime) {
            nameLateActors();
        }
        step(attached, Attachment::beforeActorsStop);
        List<Family> families = systemRuntime.families();
        BooleanSupplier stopped = () -> families.stream().allMatch(Family::isEmpty);
        families.forEach(family -> family.close(onTime));
        if (!onTime || !await(stopped, start, limit)) {
            if (onTime) {
                nameLateActors();
            }
            force(stopped);
        }
        step(attached, Attachment::afterActorsStop);
        mailContext.scheduler().close(stopped.getAsBoolean() ? GRACE_NANOS : GRACE_NANOS / INTERRUPTS);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void force(BooleanSupplier stopped) {
        for (int round = 0; round < INTERRUPTS; round++) {
            systemRuntime.visit(cell -> {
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
        log.error(
                "Closing {}: these actors ignore interrupts and are left running: {}",
                systemRuntime.name(),
                busyActors());
    }

    /** A hook that began after the deadline is not to blame for it, and gets half of the grace to clean up in. */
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
                systemRuntime.name(),
                mailContext.limits().close(),
                busyActors());
    }

    private String busyActors() {
        var paths = new ArrayList<String>();
        boolean all = systemRuntime.visit(cell -> {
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
            Wait.Outcome outcome = ThreadContext.current().await(mailContext, new Condition(condition), start, limit);
            if (outcome != Wait.Outcome.INTERRUPTED) {
                return outcome == Wait.Outcome.OVER;
            }
            interrupted |= Thread.interrupted();
        }
    }

    private void step(List<Attachment> attached, Consumer<Attachment> step) {
        for (Attachment attachment : attached) {
            try {
                step.accept(attachment);
            } catch (Throwable e) {
                log.error("Closing {}: {} failed to close", systemRuntime.name(), attachment, e);
            }
        }
    }

    private long now() {
        return mailContext.scheduler().timeouts().nanoTime();
    }
}
