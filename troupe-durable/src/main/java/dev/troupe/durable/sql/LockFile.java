package dev.troupe.durable.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.troupe.durable.StoreException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Keeps a second user away from an SQLite file (D7). The operating system frees it when its process dies. */
final class LockFile implements AutoCloseable {
    // Closing any channel to a file drops all of the process's locks on it, so this JVM must not open a held one.
    private static final Map<Path, String> HELD = new HashMap<>(); // guarded by itself

    private final Path path;
    private final FileChannel channel;

    LockFile(Path database, String holder) throws IOException {
        path = Path.of(database + ".lock");
        synchronized (HELD) {
            String other = HELD.get(path);
            if (other != null) {
                throw inUse(database, other);
            }
            channel = FileChannel.open(path, CREATE, WRITE);
            try {
                // The locked byte lies past the name, so that it stays readable where locks are mandatory.
                if (channel.tryLock(Integer.MAX_VALUE, 1, false) == null) {
                    throw inUse(database, Files.readString(path));
                }
                channel.truncate(channel.write(ByteBuffer.wrap(holder.getBytes(UTF_8))));
            } catch (IOException | RuntimeException e) {
                channel.close();
                throw e;
            }
            HELD.put(path, holder);
        }
    }

    private static StoreException inUse(Path database, String holder) {
        return new StoreException("The store " + database + " is in use by " + holder + ". Close that one first.");
    }

    @Override
    public void close() throws IOException {
        synchronized (HELD) {
            HELD.remove(path);
            channel.close();
        }
    }
}
