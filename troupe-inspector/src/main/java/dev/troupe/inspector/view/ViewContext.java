package dev.troupe.inspector.view;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.inspector.watch.CrashLog;
import dev.troupe.inspector.watch.Recording;
import dev.troupe.inspector.watch.Sample;
import dev.troupe.inspector.watch.SystemWatcher;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system as one request sees it. */
final class ViewContext {
    final SystemWatcher watch;
    final SystemRuntime systemRuntime;
    final ContentPolicy contents;
    final Recording recording;
    final List<Recording.Running> running;
    final Instant now;

    private final long nowNanos;
    private final @Nullable StoreReads storeReads; // null without troupe-durable
    private volatile @Nullable StoreSummary store;

    ViewContext(SystemWatcher watch, @Nullable StoreReads storeReads) {
        this.storeReads = storeReads;
        this.watch = watch;
        systemRuntime = watch.systemRuntime();
        contents = new ContentPolicy(watch.showsContents());
        recording = watch.look();
        running = recording.running();
        now = systemRuntime.mailContext().scheduler().clock().now();
        nowNanos = System.nanoTime();
    }

    boolean hasStore() {
        return storeReads != null && StoredTypes.areIn(systemRuntime);
    }

    StoreSummary store() {
        StoreSummary known = store;
        if (known == null) {
            known = StoreSummary.of(systemRuntime);
            store = known;
        }
        return known;
    }

    /** See {@link StoreReads#read}. */
    <R> R readStore(Supplier<R> reads) {
        return Objects.requireNonNull(storeReads).read(contents, reads);
    }

    /** Returns the turns that were kept with a crash, oldest first. Their times are those of the crash. */
    List<Rows.Turn> turnsOf(CrashLog.Crash crash) {
        Stream<Rows.Turn> waiting = crash.turns().stream()
                .filter(turn -> !turn.path().equals(crash.path()))
                .map(turn -> keptTurn(crash, turn.path(), DisplayText.type(turn.messageType())));
        return Stream.concat(waiting, Stream.of(keptTurn(crash, crash.path(), "(the turn that threw)")))
                .toList();
    }

    private static Rows.Turn keptTurn(CrashLog.Crash crash, String path, String message) {
        return new Rows.Turn(
                (double) crash.at().toEpochMilli(),
                DisplayText.clip(path),
                new Rows.Message(message, null),
                crash.trace().id(),
                null,
                0,
                false);
    }

    /** Returns the actors that are in a turn. */
    Stream<LocalActor<?>> inTurns() {
        return running.stream().map(each -> each.turn().actor());
    }

    /** Returns the actors that wait for something that the runtime knows of. */
    Stream<LocalActor<?>> waiting() {
        return Stream.concat(inTurns(), recording.census().endingParents().stream())
                .filter(actor -> actor.waitingOn() != null)
                .distinct();
    }

    /** Returns crashes, newest first. */
    List<Rows.Crash> crashes(Predicate<CrashLog.Crash> wanted, int limit) {
        return watch.crashes().latest().stream()
                .filter(wanted)
                .limit(limit)
                .map(this::row)
                .toList();
    }

    /** Returns dead letters, newest first. */
    List<Rows.Letter> deadLetters(Predicate<DeadLetter> wanted, int limit) {
        return systemRuntime.mailContext().deadLetters().recent().reversed().stream()
                .filter(wanted)
                .limit(limit)
                .map(letter -> Rows.Letter.of(letter, contents))
                .toList();
    }

    /** Returns sampled turns that have ended, newest first, with the time in the mailbox if that was sampled too. */
    List<Rows.Turn> turns(Predicate<Sample> wanted, int limit) {
        var waited = new HashMap<Integer, Long>();
        recording.waits().filter(wanted).forEach(wait -> waited.putIfAbsent(wait.envelopeId(), wait.nanos()));
        return recording
                .turns()
                .filter(wanted)
                .sorted(Comparator.comparingLong(turn -> nowNanos - turn.endNanos()))
                .limit(limit)
                .map(turn -> row(turn, waited.get(turn.envelopeId()), false))
                .toList();
    }

    Rows.Crash row(CrashLog.Crash crash) {
        return Rows.Crash.of(crash, contents);
    }

    Rows.Turn row(Recording.Running turn) {
        return row(turn.turn(), null, true);
    }

    private Rows.Turn row(Sample turn, @Nullable Long mailboxNanos, boolean isRunning) {
        Trace trace = turn.trace();
        return new Rows.Turn(
                now.toEpochMilli() - (nowNanos - turn.startNanos()) / 1e6,
                DisplayText.clip(turn.actor().path()),
                ContentPolicy.message(turn),
                trace == null ? null : trace.id(),
                mailboxNanos,
                turn.nanos(),
                isRunning);
    }
}
