package dev.troupe.cluster.net;

import static dev.troupe.cluster.testing.Eventually.seed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.trace.Trace;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Feeds the frame decoder, a link and the packet reader what a sound peer sends, in any pieces, and then damaged. */
class FuzzTest {
    private static final int ROUNDS = 5_000;

    private final Random random = new Random(seed());

    FuzzTest() throws Exception {}

    private record Outcome(List<Packet> packets, List<Throwable> failures) {}

    @Test
    void packetsComeBackEqualHoweverTheBytesAreSplit() {
        for (int round = 0; round < ROUNDS; round++) {
            List<Packet> packets = packets();
            assertThat(decode(frames(packets))).isEqualTo(new Outcome(packets, List.of()));
        }
    }

    @Test
    void damagedBytesAreRefusedWithAReason() {
        int refused = 0;
        for (int round = 0; round < ROUNDS; round++) {
            byte[] bytes = frames(packets());
            for (int hits = 1 + random.nextInt(3); hits > 0; hits--) {
                bytes[random.nextInt(bytes.length)] = (byte) (random.nextBoolean() ? -1 : random.nextInt());
            }
            List<Throwable> failures = decode(Arrays.copyOf(bytes, bytes.length - random.nextInt(2)))
                    .failures();
            for (Throwable failure : failures) {
                assertThat(failure).isInstanceOfAny(DecoderException.class, IllegalArgumentException.class);
                assertThat(failure.getMessage()).isNotBlank();
            }
            refused += failures.isEmpty() ? 0 : 1;
        }
        assertThat(refused).isGreaterThan(ROUNDS / 4);
    }

    private List<Packet> packets() {
        return IntStream.range(0, 1 + random.nextInt(8)).mapToObj(_ -> packet()).toList();
    }

    private Packet packet() {
        int lane = random.nextInt();
        long ask = random.nextLong();
        String text = "a\0\u00e9\ud83c\udfad".repeat(random.nextInt(4));
        var bytes = ByteBuffer.allocate(random.nextInt(40));
        random.nextBytes(bytes.array());
        return switch (random.nextInt(13)) {
            case 0 -> new Packet.Open(lane, text, random.nextInt(256));
            case 1 -> new Packet.Opened(lane);
            case 2 ->
                new Packet.Deliver(
                        lane, text, any(Packet.Intent.values()), lane, ask, ask, Trace.random(random), bytes);
            case 3 -> new Packet.Accepted(lane, random.nextInt(100));
            case 4 -> new Packet.Rejected(lane, any(DeadLetter.Reason.values()), text);
            case 5 -> new Packet.Refused(lane);
            case 6 -> new Packet.Crowded(lane, text, random.nextBoolean());
            case 7 -> new Packet.Answer(ask, bytes);
            case 8 -> new Packet.Failure(ask, new Ask.Failed(any(AskException.Reason.values()), lane > 0, text, null));
            case 9 -> new Packet.Cancel(ask);
            case 10 -> new Packet.StoredFirst(lane, text, ask);
            case 11 -> new Packet.HandedBack(ask);
            default -> new Packet.Changed();
        };
    }

    private <E> E any(E[] constants) {
        return constants[random.nextInt(constants.length)];
    }

    private byte[] frames(List<Packet> packets) {
        ByteBuf out = Unpooled.buffer();
        ByteBuf batch = Unpooled.buffer();
        long number = 0;
        for (int i = 0; i < packets.size(); i++) {
            packets.get(i).writeTo(batch);
            batch.writeBytes(packets.get(i).tail().duplicate());
            if (i == packets.size() - 1 || random.nextBoolean()) {
                Frames.header(out, ++number, 0, batch.readableBytes()).writeBytes(batch.duplicate());
                if (random.nextInt(4) == 0) {
                    Frames.header(out, number, 0, batch.readableBytes())
                            .writeBytes(batch.duplicate()); // as after a reconnect
                }
                batch.clear();
            }
        }
        return ByteBufUtil.getBytes(out);
    }

    private Outcome decode(byte[] bytes) {
        var outcome = new Outcome(new ArrayList<>(), new ArrayList<>());
        var link = new Link(new Peer(1, new InetSocketAddress(0), ByteBuffer.allocate(0)), _ -> new Link.Receiver() {
            @Override
            public void receive(ByteBuffer packets) {
                while (packets.hasRemaining()) {
                    outcome.packets().add(Packet.read(packets));
                }
            }

            @Override
            public void beforeWrite() {}

            @Override
            public void connected() {}

            @Override
            public void drained() {}

            @Override
            public void broken(Throwable cause) {}

            @Override
            public void closed() {}
        });
        var channel = new EmbeddedChannel(Frames.decoder(), new SimpleChannelInboundHandler<ByteBuf>() {
            @Override
            protected void channelRead0(ChannelHandlerContext ctx, ByteBuf frame) {
                link.read(new NettyChannel(ctx.channel()), frame);
            }

            @Override
            public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
                outcome.failures().add(cause);
            }
        });
        for (int at = 0, length; at < bytes.length && outcome.failures().isEmpty(); at += length) {
            length = 1 + random.nextInt(bytes.length - at);
            channel.writeInbound(Unpooled.copiedBuffer(bytes, at, length));
        }
        channel.finishAndReleaseAll();
        return outcome;
    }
}
