package dev.troupe.durable.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.core.spi.log.Paths;
import java.util.Objects;
import java.util.zip.CRC32C;

/** An entity's type and id. */
public record Address(String type, String id) {
    /** How many shards each type has. It is part of the stored format. */
    public static final int SHARDS = 256;

    /** The longest entity id, message id or timer key, in Unicode characters. */
    public static final int MAX_LENGTH = 255;

    /** Returns an id or a key, or throws if it could not be stored and read back unchanged. */
    public static String check(String text, String what) {
        int length = wellFormed(text, what).codePointCount(0, text.length());
        if (length == 0 || length > MAX_LENGTH) {
            throw new IllegalArgumentException(
                    "The " + what + " must have 1 to " + MAX_LENGTH + " characters, but got " + Paths.quote(text));
        }
        return text;
    }

    /** Returns a text, or throws if a database would take it for another. */
    public static String wellFormed(String text, String what) {
        Objects.requireNonNull(text, () -> "The " + what + " is null");
        for (int i = 0; i < text.length(); ) {
            int c = text.codePointAt(i);
            if (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE) {
                throw new IllegalArgumentException("The " + what + " holds half of a surrogate pair at index " + i);
            }
            i += Character.charCount(c);
        }
        return text;
    }

    /** Returns the shard of the entity with this id. */
    public static int shardOf(String id) {
        var crc = new CRC32C();
        crc.update(id.getBytes(UTF_8));
        return (int) (crc.getValue() % SHARDS);
    }

    /** Returns the entity's shard. */
    public int shard() {
        return shardOf(id);
    }

    /** Returns the entity's path. */
    public String path() {
        return "/user/" + type + "/" + Paths.segment(id);
    }
}
