package dev.troupe.core.cell;

import dev.troupe.core.mailbox.ActorSettings;
import dev.troupe.core.schedule.Handles;
import dev.troupe.core.schedule.Headroom;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How other threads stop, restart and watch an actor. They raise a bit in a word that the {@link Cell} reads before
 * each turn, so control goes ahead of mail and needs no room. The cell extends this class, so that an idle actor is one
 * object.
 *
 * @param <T> the messages
 */
public abstract sealed class ControlledActor<T> extends TreeNode<T> permits Cell {
    static final VarHandle SIGNALS = Handles.field(ControlledActor.class, "signals", int.class);
    private static final VarHandle EXTRAS = Handles.field(ControlledActor.class, "extras", Extras.class);
    static final int START = 1;
    static final int STOP = 2;
    static final int CONTROL = 4; // the lifecycle or the stash has work for the turn owner
    static final int SUSPENDED = 8;

    volatile int signals = START;
    volatile @Nullable Extras<T> extras;

    ControlledActor(Family family, @Nullable String name, long ordinal, ActorSettings settings) {
        super(family, name, ordinal, settings);
    }

    // ---- Control, from any thread

    final void raise(int signal) {
        int before;
        do {
            before = signals;
            if ((before & SUSPENDED) != 0) {
                Headroom.check(); // nobody else would resume it
            }
        } while (!SIGNALS.compareAndSet(this, before, (before | signal) & ~SUSPENDED));
        if ((before & SUSPENDED) != 0) {
            activate(Objects.requireNonNull(extras().bookmark), ThreadContext.current());
        } else {
            endBatch();
            wake(null);
        }
    }

    /** Makes the first instance, in the spawner's trace. */
    void begin(@Nullable Trace trace) {
        wake(trace);
    }

    /** Makes the turn owner check the lifecycle and the stash before its next message. */
    void signalControl() {
        raise(CONTROL);
    }

    @Override
    public boolean isSuspended() {
        return (signals & SUSPENDED) != 0;
    }

    void request(ControlRequest request) {
        extras().requests().add(request);
        signalControl();
    }

    @Override
    public void passivate() {
        request(new ControlRequest.Passivate());
    }

    @Override
    public void requestStop(boolean afterMail) {
        close();
        raise(afterMail ? CONTROL : STOP);
    }

    @Override
    public void stop(boolean afterMail, Watcher watcher) {
        requestStop(afterMail);
        watch(watcher);
    }

    @Override
    public Runnable watch(Watcher watcher) {
        Watchers watchers = extras().watchers();
        if (!watchers.add(watcher)) {
            watcher.stopped(pendingCrash());
        }
        return () -> watchers.remove(watcher);
    }

    // ---- For the turn owner

    @Override
    public void pushFront(List<Envelope> envelopes) {
        envelopes.forEach(extras()::forget);
        extras().stash().putInFront(envelopes);
        signalControl();
    }

    @SuppressWarnings("unchecked") // the field's own type
    Extras<T> extras() {
        Extras<T> known = extras;
        if (known != null) {
            return known;
        }
        var made = new Extras<>((Cell<T>) this);
        known = (Extras<T>) EXTRAS.compareAndExchange(this, (Extras<T>) null, made);
        endBatch();
        return known == null ? made : known;
    }

    @Nullable
    Extras<T> extrasIfAny() {
        return extras;
    }

    Lifecycle<T> lifecycle() {
        return extras().lifecycle;
    }

    @Override
    public final String path() {
        Extras<T> known = extras;
        String kept = known == null ? null : known.path;
        return kept != null ? kept : super.path();
    }

    @Override
    public @Nullable Family children() {
        Extras<T> known = extras;
        return known == null ? null : known.childrenIfAny();
    }

    @Override
    protected @Nullable Throwable pendingCrash() {
        Extras<T> known = extras;
        return known == null ? null : known.lifecycle.pendingCrash();
    }
}
