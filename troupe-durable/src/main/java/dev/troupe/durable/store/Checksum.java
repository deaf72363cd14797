package dev.troupe.durable.store;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The CRC-32C that starts every stored value. It covers the rest of the value. */
final class Checksum {
    static final int BYTES = 4;

    private Checksum() {}

    /** Returns a buffer for a value, positioned after the checksum. */
    static ByteBuffer allocate(int contentBytes) {
        return ByteBuffer.allocate(BYTES + contentBytes).position(BYTES);
    }

    /** Fills in the checksum. The salt ties the value to its row. */
    @SuppressWarnings("ByteBufferBackingArray") // it comes from allocate
    static byte[] seal(ByteBuffer value, long salt) {
        return value.putInt(0, of(value.array(), salt)).array();
    }

    /** Returns the content, or throws {@link IllegalArgumentException} if it is not what was sealed. */
    static ByteBuffer open(byte[] value, long salt) {
        var buffer = ByteBuffer.wrap(value);
        if (value.length <= BYTES || buffer.getInt() != of(value, salt)) {
            throw new IllegalArgumentException("its checksum is wrong");
        }
        return buffer;
    }

    /** Returns the rest of a buffer. */
    static byte[] rest(ByteBuffer buffer) {
        byte[] rest = new byte[buffer.remaining()];
        buffer.get(rest);
        return rest;
    }

    private static int of(byte[] value, long salt) {
        var crc = new CRC32C();
        crc.update(value, BYTES, value.length - BYTES);
        return (int) crc.getValue() ^ Long.hashCode(salt);
    }
}
