package dev.troupe.durable.entity;

import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.commit.Reads;
import dev.troupe.durable.store.Address;
import dev.troupe.durable.store.FeedPruner;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.store.Timers;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Finds the entities of one type that have stored mail or a due timer, and wakes them as fast as there is room. It works
 * a page at a time, so that a large backlog holds up neither timers nor other types.
 */
final class Sweep {
    /** What a step has left to do. */
    enum Rest {
        NOTHING,
        WAITING_FOR_ROOM,
        MORE
    }

    private static final int LOOK_MILLIS = 100;
    private static final int LOOKS_PER_MILLI = 10;

    final FeedPruner feed;

    private final EntityHost host;
    private final AtomicLong earliest =
            new AtomicLong(Long.MAX_VALUE); // no timer is due sooner, but for those being listed
    private volatile boolean mailWaits;

    // The sweeper only. A null position means that no listing is under way.
    private final Queue<Mail.Waiting> mail = new ArrayDeque<>();
    private final Queue<Timers.Due> timers = new ArrayDeque<>();
    private @Nullable String mailAfter;
    private Timers.@Nullable Due timersAfter;
    private long timersUpTo;
    private long nextLookAtBusy;

    Sweep(EntityHost host) {
        this.host = host;
        feed = new FeedPruner(host.definition().name());
    }

    /** Has all mail and timers listed again. Any thread. */
    void restart() {
        mailWaits();
        timerDue(0);
    }

    /** Notes that an entity with mail was not woken. Any thread. */
    void mailWaits() {
        if (!mailWaits) {
            mailWaits = true;
            host.node.sweeper().wake();
        }
    }

    /** Notes a timer that has been stored. Any thread. */
    void timerDue(long due) {
        if (due < earliest.getAndAccumulate(due, Math::min)) {
            host.node.sweeper().wake();
        }
    }

    long earliest() {
        return earliest.get();
    }

    Rest step(Reads reads, long now) {
        listTimers(reads, now);
        listMail(reads);
        while (!timers.isEmpty() && host.mayWake(timers.element().entity())) {
            String id = timers.remove().entity();
            if (host.owns(Address.shardOf(id))) {
                host.alarm(id);
            }
        }
        while (!mail.isEmpty() && host.mayWake(mail.element().entity())) {
            Mail.Waiting waiting = mail.remove();
            if (host.owns(Address.shardOf(waiting.entity()))) {
                host.announce(waiting.entity(), Mail.commitOf(waiting.lastId()));
            }
        }
        if (!timers.isEmpty() || !mail.isEmpty()) {
            if (!host.makeRoom() && !timers.isEmpty() && now >= nextLookAtBusy) {
                alarmBusy(now);
            }
            return Rest.WAITING_FOR_ROOM;
        }
        boolean pruning = feed.step(host.node.database(), host.node.committer().lastCommit());
        return pruning || timersAfter != null || mailAfter != null
                ? Rest.MORE
                : mailWaits ? Rest.WAITING_FOR_ROOM : Rest.NOTHING;
    }

    /** The listing is held up until a live entity makes way, which may in turn be waiting for a timer of its own. */
    private void alarmBusy(long now) {
        List<LocalActor<?>> cells = host.cells();
        nextLookAtBusy = now + Math.max(LOOK_MILLIS, cells.size() / LOOKS_PER_MILLI);
        for (LocalActor<?> cell : cells) {
            Entity entity = Entity.of(cell);
            if (entity.isBusy() && host.owns(entity.shard)) {
                host.alarm(entity.address.id());
            }
        }
    }

    private void listTimers(Reads reads, long now) {
        if (timersAfter == null && earliest.get() <= now) {
            timersAfter = new Timers.Due(earliest.getAndSet(Long.MAX_VALUE), "");
            timersUpTo = now;
        }
        if (timersAfter != null && timers.isEmpty()) {
            String type = host.definition().name();
            String shards = host.shards();
            List<Timers.Due> page =
                    reads.read(Timers.DUE, type, timersAfter.due(), timersAfter.entity(), timersUpTo, shards);
            timers.addAll(page);
            if (page.size() < Timers.PAGE_ROWS) {
                reads.read(Timers.NEXT, type, timersUpTo, shards)
                        .forEach(next -> earliest.accumulateAndGet(next, Math::min));
            }
            timersAfter = page.size() < Timers.PAGE_ROWS ? null : page.getLast();
        }
    }

    private void listMail(Reads reads) {
        if (mailAfter == null && mailWaits) {
            mailWaits = false;
            mailAfter = "";
        }
        if (mailAfter != null && mail.isEmpty()) {
            List<Mail.Waiting> page = reads.read(Mail.WAITING, host.definition().name(), mailAfter, host.shards());
            mail.addAll(page);
            mailAfter = page.isEmpty() ? null : page.getLast().entity();
        }
    }

    /** Has the live entities whose snapshot is due take one. */
    void snapshots(long now) {
        for (LocalActor<?> cell : host.cells()) {
            if (Entity.of(cell).snapshotDue <= now) {
                cell.deliver(InternalTask.of(Entity::snapshot), Target.NEVER_FULL, ThreadContext.current());
            }
        }
    }
}
