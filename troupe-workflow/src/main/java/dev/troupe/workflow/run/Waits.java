package dev.troupe.workflow.run;

import dev.troupe.Reply;
import dev.troupe.durable.codec.NewerReleaseException;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Answer;
import dev.troupe.workflow.history.Signals;
import dev.troupe.workflow.replay.Call;
import dev.troupe.workflow.replay.Stop;
import dev.troupe.workflow.step.Values;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Accepts a run's signals, gives them to the waits that the method is blocked on, and decides {@code flow.first}. A signal
 * is taken only by the wait that the method then gets, so one that loses a race stays unread. Turn owner only.
 */
final class Waits {
    private final RunTurn run;
    private final History history;
    private long unreadableSince = History.NEVER;

    Waits(RunTurn run) {
        this.run = run;
        history = run.history;
    }

    /** Stores a signal, unless the run has it already or must refuse it (W4). */
    Answer accept(RunMessage.Signal signal) {
        if (history.signals().has(signal.name(), signal.id())) {
            return Answer.YES;
        } else if (!history.isGoingForward()) {
            return Answer.NO;
        }
        List<Values<?>> wanted = awaitedTypes(signal.name());
        if (!wanted.isEmpty()
                && wanted.stream().noneMatch(type -> fits(type, signal.value()))
                && !isKeptForNewerRelease(signal, wanted)) {
            return Answer.MISFIT;
        } else if (history.signals().count() >= Signals.MAX_COUNT
                || history.bytes() + signal.value().length > History.MAX_BYTES) {
            return Answer.FULL;
        }
        run.emit(new RunEvent.Signalled(run.now(), signal.id(), signal.name(), signal.value()));
        return Answer.YES;
    }

    /** A signal of an unknown type may be a newer release's subtype (C5). If it was stored, nobody could send it again. */
    private boolean isKeptForNewerRelease(RunMessage.Signal signal, List<Values<?>> wanted) {
        Optional<NewerReleaseException> newer = wanted.stream()
                .map(type -> type.newerThanKnown(signal.value(), run.host.references()))
                .filter(Objects::nonNull)
                .findFirst();
        Reply<Answer> caller = signal.reply();
        if (newer.isPresent() && caller != null) {
            run.deferToNewerRelease(caller, newer.get());
        }
        return newer.isPresent() && caller == null;
    }

    private List<Values<?>> awaitedTypes(String name) {
        return awaitedCalls(run.stop()).stream()
                .map(run::call)
                .<Values<?>>mapMulti((call, types) -> {
                    if (call instanceof Call.Listen listen && listen.name().equals(name)) {
                        types.accept(listen.signals());
                    }
                })
                .toList();
    }

    /** A signal with a newer release's fields is taken too. The method then stops at it until such a release runs it (C5). */
    private boolean fits(Values<?> type, byte[] value) {
        return type.fitsButForNewFields(value, run.host.references());
    }

    /** Returns whether a wait would pass over a signal that may be a newer release's subtype, and the run moves to find out. */
    boolean movesForUnreadSignal(Stop stop) {
        unreadableSince = History.NEVER;
        for (int call : awaitedCalls(stop)) {
            if (run.call(call) instanceof Call.Listen listen) {
                for (RunEvent.Signalled signal : history.signals().unread(listen.name())) {
                    Throwable newer = listen.signals().newerThanKnown(signal.value(), run.host.references());
                    if (newer != null && run.movesToNewerRelease(newer)) {
                        return true;
                    } else if (newer != null) {
                        unreadableSince = Math.min(unreadableSince, signal.at());
                    }
                }
            }
        }
        return false;
    }

    /** Returns since when the method has waited beside a signal that only a newer release might take, or {@link History#NEVER}. */
    long unreadableSince() {
        return history.isGoingForward() ? unreadableSince : History.NEVER;
    }

    private static List<Integer> awaitedCalls(@Nullable Stop stop) {
        return switch (stop) {
            case Stop.Waits(int call) -> List.of(call);
            case Stop.WaitsForFirst first -> first.calls();
            case null, default -> List.of();
        };
    }

    /** Gives a signal to the one wait that the method is blocked on. Call it before the wait can time out. */
    void takeSignal(Stop stop) {
        if (stop instanceof Stop.Waits(int call) && call < history.entries().size()) {
            RunEvent.Signalled signal = signalFor(history.entries().get(call));
            if (signal != null) {
                run.emit(new RunEvent.Received(run.now(), call, signal.id()));
            }
        }
    }

    /** Returns the oldest unread signal that an open wait can take. */
    private RunEvent.@Nullable Signalled signalFor(Entry wait) {
        if (!wait.isOpen() || !(run.call(wait.index()) instanceof Call.Listen listen)) {
            return null;
        }
        for (RunEvent.Signalled signal : history.signals().unread(wait.name())) {
            if (signal.at() <= wait.due() && fits(listen.signals(), signal.value())) {
                return signal;
            }
        }
        return null;
    }

    /** Decides the {@code flow.first} that the method is blocked on, if one of its forks is ready. */
    void chooseFirst(Stop stop) {
        if (!(stop instanceof Stop.WaitsForFirst(int choice, List<Integer> calls))
                || choice < history.choices().size()) {
            return;
        }
        Entry first = null;
        long firstAt = History.NEVER;
        for (int call : calls) {
            Entry entry = history.entries().get(call);
            RunEvent.Signalled signal = signalFor(entry);
            long readyAt = signal != null ? signal.at() : entry.isOpen() ? History.NEVER : entry.readyAt();
            if (readyAt < firstAt) {
                first = entry;
                firstAt = readyAt;
            }
        }
        if (first != null) {
            takeSignal(new Stop.Waits(first.index()));
            run.emit(new RunEvent.Chose(run.now(), first.index()));
        }
    }

    /** Gives up the timers and the waits for signals that the method has left behind. */
    void dropOpen() {
        for (Entry entry : history.entries()) {
            if (entry.isWait() && entry.isOpen()) {
                run.emit(new RunEvent.Dropped(run.now(), entry.index(), false));
            }
        }
    }
}
