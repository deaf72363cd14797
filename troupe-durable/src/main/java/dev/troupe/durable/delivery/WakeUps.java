package dev.troupe.durable.delivery;

import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.turn.OutgoingMessage;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Tells the entities of one type that they have stored mail or a due timer. Any thread may call it, and it never blocks. */
public final class WakeUps {
    // I1: an id that is in `announced` or `alarmed` has exactly one task for that in its entity's mailbox.

    private static final int MOST_COPIES = 4096; // per mailbox, which leaves room for asks

    private final NodeContext node;
    private final Mailboxes mailboxes;
    private final PendingWork pending;
    private final CopyAllowance copies;
    private final Map<String, Long> announced = new ConcurrentHashMap<>();
    private final Set<String> alarmed = ConcurrentHashMap.newKeySet();

    /** Creates the wake-ups of a type. */
    public WakeUps(NodeContext node, Mailboxes mailboxes, PendingWork pending, CopyAllowance copies) {
        this.node = node;
        this.mailboxes = mailboxes;
        this.pending = pending;
        this.copies = copies;
    }

    /** Hands over a message that this node has just stored: as a copy if there is room, so that it need not be read. */
    public void stored(OutgoingMessage message, long commit, int ordinal) {
        String id = message.to().id();
        int backlog = mailboxes.backlog(id);
        if (backlog == Mailboxes.NOT_LIVE && !mailboxes.mayWake(id)) {
            pending.mailWaits();
        } else if (message.message() != null
                && backlog < MOST_COPIES
                && announced(id) == 0
                && copies.tryTake(message.change().bytes())) {
            mailboxes.put(id, new MailEnvelope(message, commit, ordinal, copies));
        } else {
            announce(id, commit);
        }
    }

    /** Tells an entity that it has mail from a commit, or if there is no room to wake it, leaves that to the scanner. */
    public void wake(String id, long commit) {
        node.committer().heardOf(commit);
        if (mailboxes.mayWake(id)) {
            announce(id, commit);
        } else {
            pending.mailWaits();
        }
    }

    /**
     * Tells an entity that it has mail from a commit. The lock makes sure that the task is in the mailbox when this returns,
     * even if another thread made it, so the caller's next ask comes behind it (G2).
     */
    void announce(String id, long commit) {
        node.committer().heardOf(commit);
        synchronized (announced) {
            boolean[] first = {false};
            announced.compute(id, (_, before) -> {
                first[0] = before == null;
                return before == null ? commit : Math.max(before, commit);
            });
            if (first[0]) {
                long horizon = node.committer().horizon();
                mailboxes.put(id, new InternalTask(horizon, entity -> takeAnnounced(entity, horizon), _ -> {}, () -> {
                    announced.remove(id);
                    pending.mailWaits();
                }));
            }
        }
    }

    /** Mail that was announced after the task was queued may not overtake the asks behind it, so it gets another task. */
    private void takeAnnounced(Recipient entity, long horizon) {
        String id = entity.address().id();
        Long commit = announced.remove(id);
        if (commit != null) {
            entity.inbox().announced(commit);
            if (commit > horizon && !entity.isPaused()) {
                announce(id, commit);
            }
        }
    }

    /** Returns the highest commit that has been announced to the entity and not taken, or 0. */
    long announced(String id) {
        return announced.getOrDefault(id, 0L);
    }

    /** Tells an entity that one of its timers is due. */
    void alarm(String id) {
        if (alarmed.add(id)) {
            Runnable taken = () -> alarmed.remove(id);
            mailboxes.put(
                    id,
                    new InternalTask(
                            node.committer().horizon(),
                            _ -> taken.run(),
                            entity -> entity.timers().readDue(),
                            taken));
        }
    }
}
