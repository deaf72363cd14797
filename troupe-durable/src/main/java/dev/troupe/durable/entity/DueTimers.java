package dev.troupe.durable.entity;

import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.durable.store.Timers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Fires an entity's timers. They live in the store alone: the sweeper says that some are due, and the entity reads which.
 * A turn that sets or cancels a key silences what was read for it. Turn owner only.
 */
final class DueTimers {
    private final Entity entity;
    private Map<String, Ring> ringing = Map.of();

    DueTimers(Entity entity) {
        this.entity = entity;
    }

    /** Puts the timers that are due at the front of the mailbox. */
    void ring() {
        entity.awaitStored();
        long budget = entity.host.pageBytes();
        var due = new ArrayList<>(entity.node
                .reader()
                .read(Timers.PAGE, entity.address.type(), entity.address.id(), entity.node.nowMillis(), budget));
        due.sort(Comparator.comparingLong(Timers.Stored::due).thenComparingLong(Timers.Stored::id));
        ringing = new HashMap<>();
        List<Envelope> rings = new ArrayList<>();
        for (Timers.Stored timer : due) {
            var ring = new Ring(timer);
            ringing.put(timer.name(), ring);
            rings.add(ring);
            budget -= timer.data().length;
        }
        rings.add(InternalTask.of(_ -> ringing = Map.of()));
        entity.pushFront(rings);
        if (due.size() == Timers.PAGE_ROWS || budget <= 0) {
            entity.host.alarm(entity.address.id());
        }
    }

    /** A turn has set or cancelled this key. */
    void silence(String key) {
        if (ringing.containsKey(key)) {
            ringing.remove(key);
        }
    }

    /** Leaves the timers that have been read, and not handled, in the store. */
    void leaveStored() {
        ringing = Map.of();
    }

    /** One firing. */
    final class Ring extends StoredEnvelope {
        private final Timers.Stored timer;

        private Ring(Timers.Stored timer) {
            super(entity, timer.data());
            this.timer = timer;
            if (timer.period() > 0) {
                setTrace(entity.node.mailContext().newTrace());
            }
        }

        @Override
        boolean enter(Entity owner) {
            return !owner.isWindingUp() && isCurrent(owner);
        }

        @Override
        boolean isCurrent(Entity owner) {
            return equals(ringing.get(timer.name()));
        }

        @Override
        String rowId() {
            return "timer-" + timer.id();
        }

        @Override
        void finish(Entity owner, Effects effects) {
            if (timer.period() == 0) {
                effects.add(Timers.cancel(owner.address, timer.name()));
            } else {
                long now = Math.max(owner.node.nowMillis(), timer.due());
                long next = now + timer.period() - (now - timer.due()) % timer.period();
                effects.addTimer(Timers.set(owner.address, timer.name(), next, timer.period(), timer.data()), next);
            }
        }
    }
}
