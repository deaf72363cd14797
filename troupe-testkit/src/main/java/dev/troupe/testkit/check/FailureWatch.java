package dev.troupe.testkit.check;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Watches a test's systems for what fails a test unless it is expected: crashes, dead letters and changed messages. */
public final class FailureWatch {
    private static final int FINDINGS_SHOWN = 10;

    private record Crash(String path, Throwable cause) {
        @Override
        public String toString() {
            return path + " crashed with " + cause;
        }
    }

    private final UnclaimedEvents<Crash> crashes;
    private final UnclaimedEvents<DeadLetter> deadLetters;
    private final Mutations mutations = new Mutations();
    private final List<Predicate<? super Throwable>> allowedCrashes = new CopyOnWriteArrayList<>();
    private final List<Predicate<? super DeadLetter>> allowedLetters = new CopyOnWriteArrayList<>();

    /** Creates an audit whose waits are those of this system. */
    public FailureWatch(MailContext mailContext) {
        crashes = new UnclaimedEvents<>(mailContext);
        deadLetters = new UnclaimedEvents<>(mailContext);
    }

    /** Starts to watch a system. Returns what to run if it is killed, after which its dead letters are no findings. */
    public Runnable watch(SystemRuntime systemRuntime) {
        var watch = new Watch();
        systemRuntime.mailContext().observe(watch);
        systemRuntime.attach(watch);
        return watch::beforeActorsStop;
    }

    /** Makes the crashes that match no finding. */
    public void allowCrashes(Predicate<? super Throwable> which) {
        allowedCrashes.add(Objects.requireNonNull(which, "The predicate is null"));
    }

    /** Makes the dead letters that match no finding. */
    public void allowDeadLetters(Predicate<? super DeadLetter> which) {
        allowedLetters.add(Objects.requireNonNull(which, "The predicate is null"));
    }

    /** Makes changes in objects of this type no finding. */
    public void allowChangesIn(Class<?> type) {
        mutations.allow(Objects.requireNonNull(type, "The type is null"));
    }

    /** Waits for a crash, which is then no finding. */
    public <E extends Throwable> E claimCrash(Class<E> type, Duration within) {
        return crashes.claim(crash -> type.isInstance(crash.cause()), within)
                .map(crash -> type.cast(crash.cause()))
                .orElseThrow(
                        () -> new AssertionError("No actor crashed with a " + type.getName() + " within " + within));
    }

    /** Waits for a dead letter, which is then no finding. */
    public DeadLetter claimDeadLetter(DeadLetter.Reason reason, Duration within) {
        return deadLetters
                .claim(letter -> letter.reason() == reason, within)
                .orElseThrow(
                        () -> new AssertionError("No dead letter with the reason " + reason + " within " + within));
    }

    /** Throws an {@link AssertionError} that lists the findings, if there are any. The first crash is its cause. */
    public void verify() {
        List<Crash> unexpected = crashes.unclaimed().stream()
                .filter(crash -> allowedCrashes.stream().noneMatch(allowed -> allowed.test(crash.cause())))
                .toList();
        var findings = new ArrayList<String>(mutations.findings());
        unexpected.forEach(crash -> findings.add("Unexpected crash: " + crash));
        deadLetters.unclaimed().stream()
                .filter(letter -> allowedLetters.stream().noneMatch(allowed -> allowed.test(letter)))
                .forEach(letter -> findings.add("Unexpected dead letter (" + letter.reason() + "): " + letter.message()
                        + " to " + letter.target()));
        if (!findings.isEmpty()) {
            int more = findings.size() - FINDINGS_SHOWN;
            throw new AssertionError(
                    findings.stream().limit(FINDINGS_SHOWN).collect(Collectors.joining("\n"))
                            + (more > 0 ? "\nand " + more + " more" : ""),
                    unexpected.isEmpty() ? null : unexpected.getFirst().cause());
        }
    }

    private final class Watch implements Observer, SystemExtension {
        private final Set<Throwable> causes =
                Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
        private volatile boolean stopping;

        @Override
        public void sending(Target<?> target, Envelope envelope, ThreadContext context) {
            mutations.see(envelope.payload(), "to", target);
        }

        @Override
        public void answering(LocalActor<?> actor, Object value) {
            mutations.see(value, "as an answer by", actor);
        }

        @Override
        public void turnStarting(Envelope envelope, ThreadContext context) {
            mutations.see(envelope.payload(), "to", envelope.receiver());
        }

        @Override
        public void crashed(LocalActor<?> actor, Throwable cause, Trace trace) {
            causes.add(cause);
            crashes.add(new Crash(actor.path(), cause));
        }

        @Override
        public void deadLetter(DeadLetter letter) {
            boolean toldAsCrash = letter.reason() == DeadLetter.Reason.CRASHED && causes.contains(letter.cause());
            if (!toldAsCrash && !stopping) {
                deadLetters.add(letter);
            }
        }

        /** From here on, whether one actor's last words reach another depends on which of them stops first. */
        @Override
        public void beforeActorsStop() {
            stopping = true;
        }
    }
}
