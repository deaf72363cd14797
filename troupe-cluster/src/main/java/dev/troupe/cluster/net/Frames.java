package dev.troupe.cluster.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;

/**
 * What a connection carries inside TLS. Each side sends one greeting, then frames. Both start with their length.
 *
 * <pre>
 * greeting: length(4) magic(4) version(4) from(8) to(8)
 * frame:    length(4) number(8) acknowledged(8) packets...
 * </pre>
 *
 * A link numbers its frames from 1, across connections. A frame with number 0 only acknowledges.
 */
public final class Frames {
    /** The most that one packet may take: the largest message, and room for what surrounds it. */
    public static final int MAX_PACKET_BYTES = 4 * 1024 * 1024 + 256 * 1024;

    static final int VERSION = 2;
    static final int BATCH_BYTES = 64 * 1024; // a frame takes no further packet once it is this long
    static final int HEADER_BYTES = 20;
    static final int MAX_FRAME_BYTES = HEADER_BYTES + BATCH_BYTES + MAX_PACKET_BYTES;

    private static final int MAGIC = 0x54525045; // "TRPE"

    private Frames() {}

    /** Who speaks, and whom it expects. */
    record Greeting(long from, long to) {
        ByteBuf write() {
            return Unpooled.buffer()
                    .writeInt(24)
                    .writeInt(MAGIC)
                    .writeInt(VERSION)
                    .writeLong(from)
                    .writeLong(to);
        }

        static Greeting read(ByteBuf in) {
            if (in.readableBytes() < 8 || in.readInt() != MAGIC) {
                throw new CorruptedFrameException("it does not speak Troupe's protocol");
            }
            int version = in.readInt();
            if (version != VERSION) {
                throw new CorruptedFrameException(
                        "it speaks protocol version " + version + ", and this node speaks version " + VERSION);
            }
            return new Greeting(in.readLong(), in.readLong());
        }
    }

    /** Returns a decoder that fails as soon as it reads a length past the limit, before it buffers the frame. */
    static ChannelHandler decoder() {
        var decoder = new LengthFieldBasedFrameDecoder(MAX_FRAME_BYTES, 0, 4, 0, 4, true);
        decoder.setCumulator(ByteToMessageDecoder.COMPOSITE_CUMULATOR); // a long frame is not copied as it grows
        return decoder;
    }

    static ByteBuf header(ByteBuf out, long number, long acknowledged, int packetBytes) {
        return out.writeInt(HEADER_BYTES - 4 + packetBytes).writeLong(number).writeLong(acknowledged);
    }
}
