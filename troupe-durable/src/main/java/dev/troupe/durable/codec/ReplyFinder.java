package dev.troupe.durable.codec;

import dev.troupe.Pid;
import dev.troupe.Reply;
import org.jspecify.annotations.Nullable;

/** Watches a message being encoded, to learn what one of its replies was declared to take. */
final class ReplyFinder implements References {
    private static final byte[] NOTHING = {};

    private final Reply<?> wanted;
    private @Nullable Codec<Object> found;

    ReplyFinder(Reply<?> wanted) {
        this.wanted = wanted;
    }

    @Nullable
    Codec<Object> answers() {
        return found;
    }

    @Override
    public byte[] writePid(Pid<?> pid, PidType declared) {
        return NOTHING;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // a reply is its identity
    public byte[] writeReply(Reply<?> reply, Codec<Object> answers) {
        if (reply == wanted) {
            found = answers;
        }
        return NOTHING;
    }

    @Override
    public Pid<?> readPid(byte[] bytes, PidType declared) {
        return NONE.readPid(bytes, declared);
    }

    @Override
    public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
        return NONE.readReply(bytes, answers);
    }
}
