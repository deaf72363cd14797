package dev.troupe.cluster.wire;

import static dev.troupe.cluster.wire.Fields.bytes;
import static dev.troupe.cluster.wire.Fields.text;

import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.cluster.net.Link;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.trace.Trace;
import io.netty.buffer.ByteBuf;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/**
 * What nodes say to each other. Each packet starts with one byte for its kind. Changing any of this needs
 * a new protocol version.
 *
 * <p>Mail travels in lanes, which the sender numbers. It sends {@link Open}, and after {@link Opened} any number of {@link
 * Deliver}. The receiver settles those in order, with {@link Accepted} or {@link Rejected}, until it says {@link Refused}.
 */
public sealed interface Packet extends Link.Outgoing {
    /** Asks for a lane to one shard of a type, or with an empty type, to the node's own actors and topics. */
    record Open(int lane, String type, int shard) implements Packet {
        @Override
        public void writeTo(ByteBuf out) {
            text(out.writeByte(1).writeInt(lane), type).writeInt(shard);
        }
    }

    /** The lane is open. */
    record Opened(int lane) implements Packet {
        @Override
        public void writeTo(ByteBuf out) {
            out.writeByte(2).writeInt(lane);
        }
    }

    /** What a {@link Deliver} asks for. All but a message are requests to the runtime, answered like asks. */
    enum Intent {
        MESSAGE(0),
        WATCH(1),
        STOP(2),
        POISON(3),
        PROBE(4);

        private static final Intent[] ALL = values();

        private final int code;

        Intent(int code) {
            this.code = code;
        }

        private static Intent of(byte code) {
            for (Intent intent : ALL) {
                if (intent.code == code) {
                    return intent;
                }
            }
            throw new IllegalArgumentException("a packet has the unknown intent " + code);
        }
    }

    /**
     * One envelope.
     *
     * @param id the recipient, within the lane
     * @param format which of the recipient's message types the sender used
     * @param ask the number of the ask that the envelope is, or 0
     * @param waitedNanos how long ago the message was encoded, and with it the time that its asks had left
     */
    record Deliver(
            int lane, String id, Intent intent, int format, long ask, long waitedNanos, Trace trace, ByteBuffer message)
            implements Packet {
        /** Returns the same envelope, after it has waited for a route or for room. */
        public Deliver after(long nanos) {
            return new Deliver(lane, id, intent, format, ask, nanos, trace, message);
        }

        @Override
        public void writeTo(ByteBuf out) {
            text(out.writeByte(3).writeInt(lane), id)
                    .writeByte(intent.code)
                    .writeInt(format)
                    .writeLong(ask)
                    .writeLong(waitedNanos);
            out.writeBytes(trace.writeTo(ByteBuffer.allocate(trace.size())).array())
                    .writeInt(message.remaining());
        }

        @Override
        public ByteBuffer tail() {
            return message;
        }
    }

    /** The next so many envelopes of the lane are the receiver's now. */
    record Accepted(int lane, int count) implements Packet {
        @Override
        public void writeTo(ByteBuf out) {
            out.writeByte(4).writeInt(lane).writeInt(count);
        }
    }

    /** The next envelope of the lane is a dead letter, for the sender to record. */
    record Rejected(int lane, DeadLetter.Reason reason, String why) implements Packet {
        @Override
        public void writeTo(ByteBuf out) {
            text(text(out.writeByte(5).writeInt(lane), reason.name()), why);
        }
    }

    /** The lane is closed. No handler has seen, or will see, an envelope that is not settled yet. */
    record Refused(int lane) implements Packet {
        @Override
        public void writeTo(ByteBuf out) {
            out.writeByte(6).writeInt(lane);
        }
    }

    /** A recipient's mailbox has become full, or has room again. */
    record Crowded(int lane, String id, boolean full) implements Packet {
        @Override
        public void writeTo(ByteBuf out) {
            text(out.writeByte(7).writeInt(lane), id).writeBoolean(full);
        }
    }

    /** The answer to an ask. */
    record Answer(long ask, ByteBuffer value) implements Packet {
        @Override
        public void writeTo(ByteBuf out) {
            out.writeByte(8).writeLong(ask).writeInt(value.remaining());
        }

        @Override
        public ByteBuffer tail() {
            return value;
        }
    }

    /** An ask has failed. */
    record Failure(long ask, Ask.Failed how) implements Packet {
        @Override
        public void writeTo(ByteBuf out) {
            text(out.writeByte(9).writeLong(ask), how.reason().name()).writeBoolean(how.mayHaveRun());
            Causes.write(text(out, how.text()), how.cause());
        }
    }

    /** Nobody waits for this ask any longer. */
    record Cancel(long ask) implements Packet {
        @Override
        public void writeTo(ByteBuf out) {
            out.writeByte(10).writeLong(ask);
        }
    }

    /** The sender has changed the cluster's tables, so the receiver need not wait for its next look at them. */
    record Changed() implements Packet {
        @Override
        public void writeTo(ByteBuf out) {
            out.writeByte(11);
        }
    }

    /** The ask that follows must not run before the entity's stored mail up to a commit, whose wake-up may have been lost. */
    record StoredFirst(int lane, String id, long commit) implements Packet {
        @Override
        public void writeTo(ByteBuf out) {
            text(out.writeByte(12).writeInt(lane), id).writeLong(commit);
        }
    }

    /** An accepted ask has had no effect, and its sender should send it to the shard's next owner. The newest comes first. */
    record HandedBack(long ask) implements Packet {
        @Override
        public void writeTo(ByteBuf out) {
            out.writeByte(13).writeLong(ask);
        }
    }

    /**
     * Reads the next packet. Its byte buffers are views of the input.
     *
     * @throws IllegalArgumentException if it is malformed
     */
    static Packet read(ByteBuffer in) {
        try {
            byte kind = in.get();
            return switch (kind) {
                case 1 -> new Open(in.getInt(), text(in), in.getInt());
                case 2 -> new Opened(in.getInt());
                case 3 ->
                    new Deliver(
                            in.getInt(),
                            text(in),
                            Intent.of(in.get()),
                            in.getInt(),
                            in.getLong(),
                            in.getLong(),
                            Trace.read(in),
                            bytes(in));
                case 4 -> new Accepted(in.getInt(), in.getInt());
                case 5 -> new Rejected(in.getInt(), DeadLetter.Reason.valueOf(text(in)), text(in));
                case 6 -> new Refused(in.getInt());
                case 7 -> new Crowded(in.getInt(), text(in), in.get() != 0);
                case 8 -> new Answer(in.getLong(), bytes(in));
                case 9 ->
                    new Failure(
                            in.getLong(),
                            new Ask.Failed(
                                    AskException.Reason.valueOf(text(in)), in.get() != 0, text(in), Causes.read(in)));
                case 10 -> new Cancel(in.getLong());
                case 11 -> new Changed();
                case 12 -> new StoredFirst(in.getInt(), text(in), in.getLong());
                case 13 -> new HandedBack(in.getLong());
                default -> throw new IllegalArgumentException("a packet has the unknown kind " + kind);
            };
        } catch (BufferUnderflowException e) {
            throw new IllegalArgumentException("a packet is cut short", e);
        }
    }
}
