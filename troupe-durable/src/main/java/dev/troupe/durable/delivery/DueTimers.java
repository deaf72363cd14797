package dev.troupe.durable.delivery;

import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.durable.memory.MemoryAccount;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.store.Timers;
import dev.troupe.durable.turn.Effects;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fires an entity's timers. They live only in the store: the scanner says that some are due, and the entity reads which.
 * A turn that sets or cancels a key silences what was read for that key. Turn owner only.
 */
public final class DueTimers {
    private static final Logger log = LoggerFactory.getLogger(DueTimers.class);

    /** A timer as a turn has set it. */
    public record Setting(Changes.Change change, long due) {}

    private final Recipient entity;
    private final DeliveryContext context;
    private Map<String, Firing> read = Map.of();
    private Map<String, Setting> postponed = Map.of();

    /** Creates an entity's timers. */
    public DueTimers(Recipient entity, DeliveryContext context) {
        this.entity = entity;
        this.context = context;
    }

    /** Puts the timers that are due at the front of the mailbox. */
    void readDue() {
        entity.awaitStored();
        Address address = entity.address();
        Page<Timers.Stored> page = Page.read(
                entity,
                Timers.PAGE,
                Timers.PAGE_ROWS,
                address.type(),
                address.id(),
                context.node().nowMillis());
        read = new HashMap<>();
        var envelopes = new ArrayList<Envelope>();
        try {
            page.rows().stream()
                    .sorted(Comparator.comparingLong(Timers.Stored::due).thenComparingLong(Timers.Stored::id))
                    .forEach(timer -> {
                        var firing = new Firing(timer);
                        if (firing.needsNewerRelease()) {
                            leaveForNewerRelease(timer, firing.unreadable());
                        } else {
                            read.put(timer.name(), firing);
                            envelopes.add(firing);
                        }
                    });
        } catch (RuntimeException | Error e) {
            page.memory().release();
            throw e;
        }
        MemoryAccount.Reservation memory = page.memory();
        Runnable end = () -> {
            read = Map.of();
            memory.release();
        };
        envelopes.add(new InternalTask(EntityEnvelope.NO_HORIZON, _ -> end.run(), _ -> {}, end));
        entity.pushFront(envelopes);
        if (page.hasMore() && !read.isEmpty()) {
            context.wakeUps().alarm(address.id());
        }
    }

    /** The timer stays due, and each sweep finds it again. The entity goes on without it, as with any late timer (C5). */
    private void leaveForNewerRelease(Timers.Stored timer, Throwable cause) {
        if (!context.offerToNewerRelease(entity.address(), cause)
                && context.node().logLimit().allows()) {
            log.error(
                    "The timer {} of {} waits: {}",
                    Paths.quote(timer.name()),
                    entity.address().path(),
                    FailureText.of(cause));
        }
    }

    /**
     * Holds back a timer that {@code recovered} sets, if the stored one with its key is due. That one fires first, and its
     * turn stores the new one. Otherwise loading an entity for its timer would swallow that timer. It blocks on the store.
     *
     * @return false if no timer with the key is due
     */
    public boolean postponeIfDue(String key, Setting setting) {
        Address address = entity.address();
        if (context.node().reader().read(Timers.DUE_AT, address.type(), address.id(), key).stream()
                .noneMatch(due -> due <= context.node().nowMillis())) {
            return false;
        }
        postponed = postponed.isEmpty() ? new HashMap<>() : postponed;
        postponed.put(key, setting);
        context.wakeUps().alarm(address.id());
        return true;
    }

    /** A turn has set or cancelled this key. */
    public void silence(String key) {
        if (read.containsKey(key)) {
            read.remove(key);
        }
        if (postponed.containsKey(key)) {
            postponed.remove(key);
        }
    }

    /** The instance has ended. The next one sets its timers again. */
    public void dropPostponed() {
        postponed = Map.of();
    }

    /** Leaves the timers that have been read, and not handled, in the store. */
    public void leaveStored() {
        read = Map.of();
    }

    /** One timer that is due. */
    private final class Firing extends StoredEnvelope {
        private final Timers.Stored timer;

        Firing(Timers.Stored timer) {
            super(entity, timer.data());
            this.timer = timer;
            if (timer.period() > 0) {
                setTrace(context.node().mailContext().newTrace());
            }
        }

        @Override
        public boolean enter(Recipient owner) {
            return !owner.isPaused() && isCurrent(owner);
        }

        @Override
        boolean isCurrent(Recipient owner) {
            return equals(read.get(timer.name()));
        }

        @Override
        public String rowName() {
            return "timer-" + timer.id();
        }

        @Override
        public long storedBy() {
            return Mail.commitOf(timer.id());
        }

        @Override
        void remove(Recipient owner, Effects effects) {
            silence(timer.name());
            effects.add(Timers.cancel(owner.address(), timer.name()));
        }

        @Override
        public void finish(Recipient owner, Effects effects) {
            if (postponed.containsKey(timer.name())) {
                Setting next = postponed.remove(timer.name());
                effects.addTimer(next.change(), next.due());
            } else if (timer.period() == 0) {
                effects.add(Timers.cancel(owner.address(), timer.name()));
            } else {
                long now = Math.max(context.node().nowMillis(), timer.due());
                long next = now + timer.period() - (now - timer.due()) % timer.period();
                effects.addTimer(Timers.set(owner.address(), timer.name(), next, timer.period(), timer.data()), next);
            }
        }
    }
}
