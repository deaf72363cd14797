package dev.troupe.durable.dedup;

import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.NewerReleaseException;
import dev.troupe.durable.recovery.CorruptRecordException;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.ControlMessage;
import dev.troupe.durable.spi.StepKeys;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.store.StoredReply;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.turn.HeldOutput;
import dev.troupe.durable.turn.HeldReply;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.type.EntityDefinition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells one entity whether a message id has taken effect (D4). The store is asked as the message is queued, so that many
 * look-ups share a round trip. The ids that the entity has handled since then are kept here. Turn owner only.
 */
public final class Deduplicator {
    // I1: every id that took effect is in a map here, or was stored by commit `forgottenUpTo` at the latest. So a
    // look-up can be trusted if it began after that commit.

    private static final int MOST_UNANSWERED = 10_000;

    /** What to do with a message. */
    public sealed interface Verdict {}

    /** Give it to the handler. */
    public record Handle() implements Verdict {}

    /** It has taken effect. The reply is null if it is a tell, or if the ask now waits for the first one's reply. */
    public record Repeat(@Nullable HeldOutput reply) implements Verdict {}

    /** Its id cannot be used. */
    public record Conflict(RuntimeException error) implements Verdict {}

    /** An id that has taken effect and has not expired, with its record if that is still in memory. */
    private record Earlier(MessageIds.Seen seen, @Nullable DedupRecord record) {}

    private static final Verdict HANDLE = new Handle();

    private final NodeContext node;
    private final Address address;
    private final EntityDefinition type;
    private final SequencedMap<Object, DedupRecord> recent = new LinkedHashMap<>();
    private final SequencedMap<Object, DedupRecord> unanswered = new LinkedHashMap<>(); // when they left `recent`
    private KnownIds known;
    private long forgottenUpTo;
    private volatile boolean filtering; // the last id needed no look-up

    /** Creates the deduplicator of an entity. */
    public Deduplicator(NodeContext node, Address address, EntityDefinition type) {
        this.node = node;
        this.address = address;
        this.type = type;
        known = new KnownIds(node.reader(), address);
    }

    /** Returns the error for a message whose id was stored with another digest. */
    public static RuntimeException conflict(Address at, MessageIds.Key key, byte[] storedDigest) {
        if (MessageIds.isRefused(storedDigest)) {
            return new IllegalStateException("The message id " + quoted(key) + " is refused at " + at.path()
                    + ", as its step was given up before the message took effect");
        }
        String advice = key.scope() == null
                ? ""
                : ". The id holds the key of a workflow's step. Every attempt must send the same content, and an undo that sends other content needs an id of its own: use Step.undoIfDone, or withId(key + \""
                        + StepKeys.UNDO_SUFFIX + "\")";
        return new IllegalArgumentException("The message id " + quoted(key) + " was used at " + at.path()
                + " for a message with different content" + advice);
    }

    private static String quoted(MessageIds.Key key) {
        return Paths.quote(FormatOneIds.withoutMark(key.messageId()));
    }

    /** Decides on a message with an id. It may block on the store. */
    public Verdict check(IdLookup id, Object message, @Nullable Ask<?> ask, int generation) {
        Earlier earlier = find(id, generation);
        if (FormatOneIds.appliesTo(id.key) && (earlier == null || !matches(earlier, message))) {
            earlier = findFormatOneUndo(id, earlier, message, generation);
        }
        if (earlier == null) {
            return HANDLE;
        } else if (!matches(earlier, message)) {
            byte[] digest = earlier.seen().digest();
            return new Conflict(
                    !MessageIds.isRefused(digest) && type.codecs().messages().needsNewerRelease(digest, message)
                            ? new NewerReleaseException(
                                    "The message id " + quoted(id.key) + " was used at " + address.path()
                                            + " by a newer release, so only that can tell whether this message is a repeat")
                            : conflict(address, id.key, digest));
        } else if (ask == null || (earlier.record() != null && earlier.record().join(ask))) {
            return new Repeat(null);
        }
        byte[] reply = (earlier.record() != null ? earlier.record().seen() : earlier.seen()).reply();
        Codec<Object> answers = type.codecs().messages().answers(message, ask);
        return new Repeat(
                reply != null && answers != null
                        ? storedReply(ask, answers, reply)
                        : HeldReply.refusing(
                                ask,
                                new IllegalStateException("The message " + quoted(id.key) + " has taken effect at "
                                        + address.path() + ", but it has not been answered")));
    }

    /** Returns the record for a turn that handles a message with this id. Pass it to {@link #add} if the turn has an effect. */
    public DedupRecord begin(IdLookup id, Object message, @Nullable Ask<?> ask) {
        Codec<Object> answers = ask == null ? null : type.codecs().messages().answers(message, ask);
        return new DedupRecord(node, address, id, expiry(), answers, ask);
    }

    /** Adds an id's row to the effects of its turn, which is about to be submitted. */
    public void add(DedupRecord record, Effects effects) {
        record.markUnanswered(effects);
        recent.putLast(record.key.identity(), record);
        known.add(record.key.token(), recent.values());
    }

    /** Returns whether the next id will probably need no look-up. Any thread may call it. */
    public boolean isFiltering() {
        return filtering;
    }

    /** Returns about how much heap this keeps for as long as the entity is in memory. */
    public long heapBytes() {
        return known.bytes();
    }

    /** Returns whether an id has taken effect. If it has not, the effects refuse it from now on. */
    public ControlMessage.Settled settle(String recordName, String messageId, int generation, Effects effects) {
        var id = new IdLookup(MessageIds.Key.refused(address, recordName, messageId));
        Earlier earlier = find(id, generation);
        if (earlier == null) {
            add(new DedupRecord(node, address, id, expiry(), null, null), effects);
        }
        return earlier == null || MessageIds.isRefused(earlier.seen().digest())
                ? new ControlMessage.Settled(false, null)
                : new ControlMessage.Settled(true, earlier.seen().reply());
    }

    /** The entity's instance has ended, so it will answer none of its asks. */
    public void orphan() {
        recent.values().forEach(record -> record.orphan(false));
        unanswered.values().forEach(record -> record.orphan(false));
    }

    /** Forgets everything, as only the store is right now. Call it when the entity's turns have ended. */
    public void reset() {
        recent.values().forEach(record -> record.orphan(true));
        unanswered.values().forEach(record -> record.orphan(true));
        forgottenUpTo = node.committer().lastCommit();
        known = new KnownIds(node.reader(), address);
        recent.clear();
        unanswered.clear();
    }

    private long expiry() {
        long retention = Target.nanos(type.settings().rememberIds, "retention") / 1_000_000;
        return Math.ceilDiv(node.lease().storeMillis() + retention, 1000) * 1000; // equal values share an index entry
    }

    private boolean matches(Earlier earlier, Object message) {
        byte[] digest = earlier.seen().digest();
        return !MessageIds.isRefused(digest) && type.codecs().messages().matches(digest, message);
    }

    @SuppressWarnings("unchecked") // the codec is that of the ask's own reply
    private HeldOutput storedReply(Ask<?> repeat, Codec<Object> answers, byte[] data) {
        var ask = (Ask<@Nullable Object>) repeat;
        try {
            StoredReply first = StoredReply.of(data);
            return first.refused()
                    ? HeldReply.refusing(ask, first.cause())
                    : new HeldReply<>(ask, answers.decode(first.content(), node.references()), null);
        } catch (IllegalArgumentException e) {
            return HeldReply.refusing(
                    ask,
                    new CorruptRecordException(
                            "The message has taken effect, but its stored reply cannot be read: " + e.getMessage(), e));
        }
    }

    /** Looks under the other ids that format 1 may have used for this message. Returns what the message must match. */
    private @Nullable Earlier findFormatOneUndo(IdLookup id, @Nullable Earlier own, Object message, int generation) {
        Earlier marked = find(new IdLookup(FormatOneIds.marked(address, id.key)), generation);
        if (!FormatOneIds.isUndo(id.key)) {
            return marked != null && matches(marked, message) ? marked : own;
        }
        var plainId = new IdLookup(FormatOneIds.plain(address, id.key));
        Earlier plain = find(plainId, generation);
        boolean sentThen = FormatOneIds.isMarked(id.key);
        if (plain != null && matches(plain, message) && (sentThen || FormatOneIds.wasStoredThen(plain.seen()))) {
            return plain;
        } else if (sentThen && plain == null && marked == null) {
            id.replaceKey(plainId.key);
            id.hasRow = plainId.hasRow;
        }
        return own != null ? own : marked;
    }

    private @Nullable Earlier find(IdLookup id, int generation) {
        Object identity = id.key.identity();
        DedupRecord record = recent.getOrDefault(identity, unanswered.get(identity));
        MessageIds.Seen seen = record != null ? record.seen() : read(id, generation);
        id.hasRow = seen != null;
        return seen != null && (seen.pinned() || seen.expires() > node.lease().storeMillis())
                ? new Earlier(seen, record)
                : null;
    }

    private MessageIds.@Nullable Seen read(IdLookup id, int generation) {
        boolean isNew = known.lacks(id.key.token());
        if (isNew != filtering) {
            filtering = isNew;
        }
        if (isNew) {
            id.cancel();
            forgetUpTo(node.committer().lastCommit());
            return null;
        }
        IdLookup.Begun lookup = id.begin(node);
        if (lookup.after() < forgottenUpTo || lookup.generation() != generation) {
            lookup = IdLookup.Begun.now(node, id.key);
        } else {
            forgetUpTo(lookup.after());
        }
        List<MessageIds.Seen> rows = lookup.read().rows(Target.FOREVER);
        return rows.isEmpty() ? null : rows.getFirst();
    }

    private void forgetUpTo(long commit) {
        while (!recent.isEmpty() && recent.firstEntry().getValue().storedBy() <= commit) {
            var oldest = recent.pollFirstEntry();
            if (oldest.getValue().isOpen()) {
                unanswered.put(oldest.getKey(), oldest.getValue());
            }
            forgottenUpTo = Math.max(forgottenUpTo, Math.min(oldest.getValue().storedBy(), commit));
        }
        while (!unanswered.isEmpty()) {
            DedupRecord oldest = unanswered.firstEntry().getValue();
            if (unanswered.size() <= MOST_UNANSWERED && (oldest.isOpen() || oldest.storedBy() > commit)) {
                break;
            }
            unanswered.pollFirstEntry().getValue().orphan(false);
            forgottenUpTo = Math.max(forgottenUpTo, commit);
        }
    }
}
