package dev.troupe.durable.entity;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.core.cell.EntityTable;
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
    private static final int HEAD_BYTES = 2 * Long.BYTES;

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
        // An entity's pid never ends, so numbering each would keep it for good. Its type is numbered, and its id
        // follows.
        return pid instanceof EntityTable.Address<?> entity ? write(entity.table(), entity.id()) : write(pid, "");
    }

    @Override
    public Pid<?> readPid(byte[] bytes, PidType declared) {
        return switch (read(bytes)) {
            case Pid<?> pid -> pid;
            case EntityTable<?> table ->
                table.get(ByteBuffer.wrap(bytes)
                        .position(HEAD_BYTES)
                        .asCharBuffer()
                        .toString());
            case null, default -> new Nowhere(post, "/stopped");
        };
    }

    @Override
    public byte[] writeReply(Reply<?> reply, Codec<Object> answers) {
        return write(reply, "");
    }

    @Override
    public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
        return read(bytes) instanceof Reply<?> reply ? reply : Ended.REPLY;
    }

    private synchronized byte[] write(Object reference, String id) {
        if (known.size() >= pruneAt) {
            known.values().removeIf(old -> isOver(old) && numbers.remove(old) != null);
            pruneAt = Math.max(FIRST_PRUNE, 2 * known.size());
        }
        long number = numbers.computeIfAbsent(reference, _ -> ++last);
        known.put(number, reference);
        var out = ByteBuffer.allocate(HEAD_BYTES + Character.BYTES * id.length())
                .putLong(mark)
                .putLong(number);
        out.asCharBuffer().put(id);
        return out.array();
    }

    private synchronized @Nullable Object read(byte[] bytes) {
        var in = ByteBuffer.wrap(bytes);
        return bytes.length >= HEAD_BYTES && in.getLong() == mark ? known.get(in.getLong()) : null;
    }

    private static boolean isOver(Object reference) {
        return reference instanceof Reply<?> reply
                ? reply.isDone()
                : reference instanceof Target<?> pid && pid.isClosed();
    }
}
