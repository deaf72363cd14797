package dev.troupe.cluster.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;

/** The fields of packets that have no fixed size. Each is checked against the input before anything is allocated. */
@SuppressWarnings("ByteBufferBackingArray") // every buffer here wraps an array, and its offset is respected
final class Fields {
    private static final int MAX_TEXT_CHARS = 8_192; // only the texts of failures can be longer, and those are cut

    private Fields() {}

    static ByteBuf text(ByteBuf out, String text) {
        int at = out.writerIndex();
        int length = ByteBufUtil.writeUtf8(out.writeInt(0), text, 0, Math.min(text.length(), MAX_TEXT_CHARS));
        return out.setInt(at, length);
    }

    static String text(ByteBuffer in) {
        int length = length(in);
        var text = new String(in.array(), in.arrayOffset() + in.position(), length, UTF_8);
        in.position(in.position() + length);
        return text;
    }

    static ByteBuffer bytes(ByteBuffer in) {
        int length = length(in);
        ByteBuffer bytes = in.slice(in.position(), length);
        in.position(in.position() + length);
        return bytes;
    }

    private static int length(ByteBuffer in) {
        int length = in.getInt();
        if (length < 0 || length > in.remaining()) {
            throw new IllegalArgumentException(
                    "a packet has a field of " + length + " bytes where " + in.remaining() + " are left");
        }
        return length;
    }
}
