package dev.troupe.durable.entity;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.core.mail.Post;
import dev.troupe.core.mail.Target;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.PidType;
import dev.troupe.durable.codec.References;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a reply or a plain pid as this process's mark and a number. Read by another process, it leads nowhere: never to
 * a different actor that has the same path.
 */
final class LocalReferences implements References {
    private static final int FIRST_PRUNE = 1024;

    /** A reply whose asker has gone. */
    enum Ended implements Reply<@Nullable Object> {
        REPLY;

        @Override
        public void send(@Nullable Object value) {}

        @Override
        public void fail(Throwable cause) {}

        @Override
        public boolean isDone() {
            return true;
        }
    }

    private final Post post;
    private final long mark;

    // Guarded by this.
    private final Map<Object, Long> numbers = new HashMap<>();
    private final Map<Long, Object> known = new HashMap<>();
    private long last;
    private int pruneAt = FIRST_PRUNE;

    LocalReferences(Post post) {
        this.post = post;
        mark = post.scheduler().random().nextLong();
    }

    @Override
    public byte[] writePid(Pid<?> pid, PidType declared) {
        return write(pid);
    }

    @Override
    public Pid<?> readPid(byte[] bytes, PidType declared) {
        return read(bytes) instanceof Pid<?> pid ? pid : new Nowhere(post, "/stopped");
    }

    @Override
    public byte[] writeReply(Reply<?> reply, Codec<Object> answers) {
        return write(reply);
    }

    @Override
    public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
        return read(bytes) instanceof Reply<?> reply ? reply : Ended.REPLY;
    }

    private synchronized byte[] write(Object reference) {
        if (known.size() >= pruneAt) {
            known.values().removeIf(old -> isOver(old) && numbers.remove(old) != null);
            pruneAt = Math.max(FIRST_PRUNE, 2 * known.size());
        }
        long number = numbers.computeIfAbsent(reference, _ -> ++last);
        known.put(number, reference);
        return ByteBuffer.allocate(2 * Long.BYTES).putLong(mark).putLong(number).array();
    }

    private synchronized @Nullable Object read(byte[] bytes) {
        var in = ByteBuffer.wrap(bytes);
        return bytes.length == 2 * Long.BYTES && in.getLong() == mark ? known.get(in.getLong()) : null;
    }

    private static boolean isOver(Object reference) {
        return reference instanceof Reply<?> reply
                ? reply.isDone()
                : reference instanceof Target<?> pid && pid.isClosed();
    }
}
