package dev.troupe.durable.reference;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.core.spi.EntityTable;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Outputs;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.PidType;
import dev.troupe.durable.codec.References;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a reply or a plain pid as this process's mark and a number. Read by another process, it leads nowhere: never to
 * a different actor that has the same path. A pid keeps its path even then, since a digest takes it by that (D4).
 */
public final class LocalReferences implements References {
    private static final int FIRST_PRUNE = 1024;
    private static final int HEAD_BYTES = 2 * Long.BYTES;
    private static final String END_OF_PATH = "\0"; // a path has its control characters escaped

    private final MailContext mailContext;
    private final long mark;

    // Guarded by this.
    private final Map<Object, Long> numbers = new HashMap<>();
    private final Map<Long, Object> known = new HashMap<>();
    private long last;
    private int pruneAt = FIRST_PRUNE;

    /** Creates the references of one process. */
    public LocalReferences(MailContext mailContext) {
        this.mailContext = mailContext;
        mark = mailContext.scheduler().random().nextLong();
    }

    @Override
    public byte[] writePid(Pid<?> pid, PidType declared) {
        // An entity's pid never ends, so numbering each would keep it for good. Its type is numbered, and its id
        // follows.
        return pid instanceof EntityTable.Address<?> entity
                ? write(entity.table(), pid.path() + END_OF_PATH + entity.id())
                : write(pid, pid.path());
    }

    @Override
    public Pid<?> readPid(byte[] bytes, PidType declared) {
        // The bytes may also be those of a cluster that had this store earlier.
        String[] pathAndId = ByteBuffer.wrap(bytes)
                .position(Math.min(HEAD_BYTES, bytes.length))
                .asCharBuffer()
                .toString()
                .split(END_OF_PATH, 2);
        return switch (read(bytes)) {
            case Pid<?> pid -> pid;
            case EntityTable<?> table -> table.get(pathAndId[1]);
            case null, default -> new DeadTarget(mailContext, pathAndId[0].startsWith("/") ? pathAndId[0] : "/stopped");
        };
    }

    @Override
    public byte[] writeReply(Reply<?> reply, Codec<Object> answers) {
        return write(reply, "");
    }

    @Override
    public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
        return read(bytes) instanceof Reply<?> reply ? reply : new EndedReply();
    }

    private synchronized byte[] write(Object reference, String text) {
        if (known.size() >= pruneAt) {
            known.values().removeIf(old -> isOver(old) && numbers.remove(old) != null);
            pruneAt = Math.max(FIRST_PRUNE, 2 * known.size());
        }
        long number = numbers.computeIfAbsent(reference, _ -> ++last);
        known.put(number, reference);
        var out = ByteBuffer.allocate(HEAD_BYTES + Character.BYTES * text.length())
                .putLong(mark)
                .putLong(number);
        out.asCharBuffer().put(text);
        return out.array();
    }

    private synchronized @Nullable Object read(byte[] bytes) {
        var in = ByteBuffer.wrap(bytes);
        return bytes.length >= HEAD_BYTES && in.getLong() == mark ? known.get(in.getLong()) : null;
    }

    private static boolean isOver(Object reference) {
        Outputs taker = reference instanceof Ask<?> ask ? ask.diversion() : null;
        if (taker != null && taker.awaitsReply()) {
            return false; // it may have timed out, but its reply is still to be stored
        }
        return reference instanceof Reply<?> reply
                ? reply.isDone()
                : reference instanceof Target<?> pid && pid.isClosed();
    }
}
