package dev.troupe.durable.dedup;

import dev.troupe.durable.commit.Reader;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.turn.NodeContext;
import org.jspecify.annotations.Nullable;

/** One message's id, and the read that finds out whether it has taken effect. */
public final class IdLookup {
    /** A read that began when this node's last commit was {@code after}. */
    record Begun(Reader.Read<MessageIds.Seen> read, long after, int generation) {
        static Begun now(NodeContext node, MessageIds.Key key) {
            int generation = node.committer().generation();
            long after = node.committer().lastCommit();
            return new Begun(node.reader().begin(MessageIds.SEEN, (Object) key.token()), after, generation);
        }
    }

    // Turn owner only, once the message is in a mailbox.
    volatile MessageIds.Key key;
    boolean hasRow; // whether the store has a row for the id, even an expired one

    private @Nullable Begun begun; // guarded by this

    /** Creates a look-up that has not begun. */
    public IdLookup(MessageIds.Key key) {
        this.key = key;
    }

    /** Returns the id as its sender gave it. */
    public String messageId() {
        return FormatOneIds.withoutMark(key.messageId());
    }

    /** Starts the read early, so that many share a round trip. Call it only once the message is in its entity's mailbox. */
    public void prefetch(NodeContext node) {
        var _ = begin(node);
    }

    synchronized Begun begin(NodeContext node) {
        if (begun == null) {
            begun = Begun.now(node, key);
        }
        return begun;
    }

    /** Drops a read that has turned out not to be needed. */
    synchronized void cancel() {
        if (begun != null) {
            begun.read().cancel();
            begun = null;
        }
    }

    synchronized void replaceKey(MessageIds.Key other) {
        key = other;
        begun = null;
    }
}
