package dev.troupe.durable.delivery;

import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.EntityBehavior;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.store.Timers;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Finds the entities of one type that have stored mail, a due timer or unfinished work, and wakes them as fast as there
 * is room. It works a page at a time, so that a large backlog holds up neither timers nor other types. One thread calls it.
 */
public final class BacklogScanner {
    /** What a step has left to do, from least to most urgent. */
    public enum Left {
        NOTHING,
        WAITING_FOR_ROOM,
        MORE
    }

    private static final int BUSY_CHECK_MILLIS = 100;
    private static final int BUSY_CHECKS_PER_MILLI = 10;

    private final String type;
    private final EntityBehavior.TypeExtension extension;
    private final OwnedShards shards;
    private final PendingWork pending;
    private final WakeUps wakeUps;
    private final Mailboxes mailboxes;
    private final Queue<Mail.Waiting> mail = new ArrayDeque<>();
    private final Queue<Timers.Due> timers = new ArrayDeque<>();
    private final Queue<String> unfinished = new ArrayDeque<>();

    // A null position means that no listing is under way.
    private @Nullable String mailAfter;
    private @Nullable String unfinishedAfter;
    private Timers.@Nullable Due timersAfter;
    private long timersUpTo;
    private long nextBusyCheck;

    /** Creates the scanner of a type. */
    public BacklogScanner(DeliveryContext context, Mailboxes mailboxes) {
        type = context.type().name();
        extension = context.type().extension();
        shards = context.shards();
        pending = context.pending();
        wakeUps = context.wakeUps();
        this.mailboxes = mailboxes;
    }

    /** Lists at most a page of each kind, and wakes the entities for which there is room. */
    public Left step(Reads reads, long now) {
        listTimers(reads, now);
        listMail(reads);
        listUnfinished(reads);
        while (!timers.isEmpty() && mailboxes.mayWake(timers.element().entity())) {
            alarm(timers.remove().entity());
        }
        while (!unfinished.isEmpty() && mailboxes.mayWake(unfinished.element())) {
            alarm(unfinished.remove());
        }
        while (!mail.isEmpty() && mailboxes.mayWake(mail.element().entity())) {
            Mail.Waiting waiting = mail.remove();
            if (shards.owns(Address.shardOf(waiting.entity()))) {
                wakeUps.announce(waiting.entity(), Mail.commitOf(waiting.lastId()));
            }
        }
        if (!timers.isEmpty() || !mail.isEmpty() || !unfinished.isEmpty()) {
            if (!mailboxes.makeRoom() && !timers.isEmpty() && now >= nextBusyCheck) {
                alarmBusy(now);
            }
            return Left.WAITING_FOR_ROOM;
        }
        return timersAfter != null || mailAfter != null || unfinishedAfter != null
                ? Left.MORE
                : pending.hasMail() ? Left.WAITING_FOR_ROOM : Left.NOTHING;
    }

    /** The listing waits for a live entity to leave memory, and that entity may be waiting for a timer of its own. */
    private void alarmBusy(long now) {
        List<String> busy = mailboxes.busyIds();
        nextBusyCheck = now + Math.max(BUSY_CHECK_MILLIS, busy.size() / BUSY_CHECKS_PER_MILLI);
        busy.forEach(this::alarm);
    }

    private void alarm(String id) {
        if (shards.owns(Address.shardOf(id))) {
            wakeUps.alarm(id);
        }
    }

    private void listUnfinished(Reads reads) {
        if (unfinishedAfter == null && pending.takeRescan()) {
            unfinishedAfter = "";
        }
        if (unfinishedAfter != null && unfinished.isEmpty()) {
            List<String> page = extension.unfinished(reads, unfinishedAfter, shards.asFilter());
            unfinished.addAll(page);
            unfinishedAfter = page.isEmpty() ? null : page.getLast();
        }
    }

    private void listTimers(Reads reads, long now) {
        if (timersAfter == null && pending.earliestTimer() <= now) {
            timersAfter = new Timers.Due(pending.takeEarliestTimer(), "");
            timersUpTo = now;
        }
        if (timersAfter != null && timers.isEmpty()) {
            String owned = shards.asFilter();
            List<Timers.Due> page =
                    reads.read(Timers.DUE, type, timersAfter.due(), timersAfter.entity(), timersUpTo, owned);
            timers.addAll(page);
            if (page.size() < Timers.PAGE_ROWS) {
                reads.read(Timers.NEXT, type, timersUpTo, owned).forEach(pending::timerDue);
            }
            timersAfter = page.size() < Timers.PAGE_ROWS ? null : page.getLast();
        }
    }

    private void listMail(Reads reads) {
        if (mailAfter == null && pending.hasMail()) {
            pending.takeMail();
            mailAfter = "";
        }
        if (mailAfter != null && mail.isEmpty()) {
            List<Mail.Waiting> page = reads.read(Mail.WAITING, type, mailAfter, shards.asFilter());
            mail.addAll(page);
            mailAfter = page.isEmpty() ? null : page.getLast().entity();
        }
    }
}
