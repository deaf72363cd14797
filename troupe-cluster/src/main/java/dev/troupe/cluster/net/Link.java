package dev.troupe.cluster.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.CorruptedFrameException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The stream of packets between two node incarnations, which outlives any one connection.
 *
 * <pre>
 * I1: until it is closed, the peer receives every packet once, in the order of the calls to send.
 * I2: a frame is kept until the peer has processed it, and is written again on each new connection.
 * I3: one thread at a time is in Receiver.receive.
 * I4: the receiver is never called under the lock that send takes.
 * I5: if a packet is only half queued or half processed, as when memory runs out, the link is broken. It carries
 *     nothing more, since both ends count packets, and its receiver ends this incarnation.
 * </pre>
 */
public final class Link {
    /** Senders that can wait do so while this much is queued: a 32nd of the heap, from 4 to 16 MiB. */
    public static final long SOFT_LIMIT_BYTES = Math.clamp(Runtime.getRuntime().maxMemory() / 32, 4L << 20, 16L << 20);

    /** What cannot wait, which is answers and topic messages, is refused while this much is queued. */
    public static final long HARD_LIMIT_BYTES = 4 * SOFT_LIMIT_BYTES;

    private static final long ACK_DELAY_MILLIS = 5; // long enough that an answer usually carries the acknowledgement
    private static final int ACK_AT_ONCE_BYTES = 1 << 20;
    private static final int LONGEST_COPIED_TAIL = 32 << 10;
    private static final ByteBuffer NO_TAIL = ByteBuffer.allocate(0);
    private static final Frame NOTHING = new Frame(new byte[0], NO_TAIL);

    /** Something that can be sent, of at most {@link Frames#MAX_PACKET_BYTES}. */
    public interface Outgoing {
        /** Appends all but the tail, and does not throw. */
        void writeTo(ByteBuf out);

        /** Returns the bytes that follow, in an array that never changes. A long tail is sent without a copy. */
        default ByteBuffer tail() {
            return NO_TAIL;
        }
    }

    /** A frame's packets, of which the last may have kept its tail. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Frame(byte[] packets, ByteBuffer tail) {
        int length() {
            return packets.length + tail.remaining();
        }
    }

    /** The user of a link. It is called on a network thread, so it must not block. */
    public interface Receiver {
        /** Takes the packets of one frame, in an array that is its own. What it throws breaks the link. */
        void receive(ByteBuffer packets);

        /** Runs before each write, and within a few milliseconds of each frame: the time to send small reports. */
        void beforeWrite();

        /** A connection is up, for the first time or again. */
        void connected();

        /** The queue has fallen below the soft limit. */
        void drained();

        /** A packet was lost, so the link carries nothing more. It must not allocate. */
        void broken(Throwable cause);

        /** The peer is gone for good. */
        void closed();
    }

    private final Peer peer;
    private final Receiver receiver;
    private final Runnable flush = this::flush;

    // Guarded by this.
    private ByteBuf batch = Unpooled.buffer();
    private final ArrayDeque<Frame> unwritten = new ArrayDeque<>();
    private final ArrayDeque<Frame> unacknowledged = new ArrayDeque<>();
    private long acknowledged; // the number of the frame before the first in unacknowledged
    private long reported; // the highest of the peer's frames that it has been told of
    private boolean flushQueued;

    // Written under this.
    private volatile @Nullable FrameChannel channel;
    private volatile long queuedBytes;
    private volatile boolean closed;
    private volatile boolean broken;

    private volatile boolean peerIsDown; // written by whoever dials

    // Written under inbound.
    private final Object inbound = new Object();
    private volatile long received;
    private long unreportedBytes;
    private boolean ackQueued;

    @SuppressWarnings("this-escape") // the receiver only stores the link
    Link(Peer peer, Function<Link, Receiver> receivers) {
        this.peer = peer;
        this.receiver = receivers.apply(this);
    }

    /** Returns the node at the other end. */
    public Peer peer() {
        return peer;
    }

    /** Returns whether a connection is up. */
    public boolean isConnected() {
        return channel != null;
    }

    /** Returns whether the peer is gone for good. */
    public boolean isClosed() {
        return closed;
    }

    /** Returns whether the last dial found the peer's host up and nothing listening there. */
    public boolean isPeerDown() {
        return peerIsDown;
    }

    void dialled(boolean nobodyListens) {
        peerIsDown = nobodyListens;
    }

    /** Returns a condition that holds once the peer has processed all that was sent so far, or is gone. */
    public synchronized BooleanSupplier whenProcessed() {
        long last = acknowledged + unacknowledged.size() + unwritten.size() + (batch.isReadable() ? 1 : 0);
        return () -> {
            synchronized (this) {
                return closed || acknowledged >= last;
            }
        };
    }

    /** Returns how many bytes the peer has yet to acknowledge. */
    public long queuedBytes() {
        return queuedBytes;
    }

    /** Queues a packet and never blocks: callers keep to the limits. After the close it does nothing. */
    public void send(Outgoing packet) {
        try {
            FrameChannel wake = append(packet);
            if (wake != null) {
                wake.execute(flush);
            }
        } catch (RuntimeException | Error e) {
            breakOff(e);
        }
    }

    /** Returns the connection if it must be told to flush. */
    @SuppressWarnings("ByteBufferBackingArray") // the offset is respected
    private synchronized @Nullable FrameChannel append(Outgoing packet) {
        if (closed || broken) {
            return null;
        }
        try {
            ByteBuffer tail = packet.tail();
            int before = batch.writerIndex();
            packet.writeTo(batch);
            queuedBytes = queuedBytes + batch.writerIndex() - before + tail.remaining();
            if (tail.remaining() > LONGEST_COPIED_TAIL) {
                seal(tail);
            } else if (batch.writeBytes(tail.array(), tail.arrayOffset() + tail.position(), tail.remaining())
                            .writerIndex()
                    >= Frames.BATCH_BYTES) {
                seal(NO_TAIL);
            }
        } catch (RuntimeException | Error e) {
            broken = true; // under the lock, so that half a packet is never written
            throw e;
        }
        FrameChannel wake = flushQueued ? null : channel;
        flushQueued = true;
        return wake;
    }

    private void breakOff(Throwable cause) {
        synchronized (this) {
            broken = true;
        }
        receiver.broken(cause);
    }

    private void seal(ByteBuffer tail) {
        if (batch.isReadable()) {
            unwritten.add(new Frame(ByteBufUtil.getBytes(batch), tail));
            batch = batch.capacity() > 2 * Frames.BATCH_BYTES ? Unpooled.buffer() : batch.clear();
        }
    }

    /** Writes what the connection has room for. */
    void flush() {
        flush(false);
    }

    /** Like {@link #flush()}; with {@code evenIfEmpty} the peer hears from this node in any case. */
    void flush(boolean evenIfEmpty) {
        FrameChannel out = channel;
        if (out == null || !out.isNetworkThread()) {
            return; // a newer connection, which flushes as it attaches
        }
        try {
            receiver.beforeWrite();
            boolean wrote = false;
            for (ByteBuf frame; (frame = nextFrame(out, evenIfEmpty && !wrote)) != null; wrote = true) {
                out.write(frame);
            }
            if (wrote) {
                out.flush();
            }
        } catch (RuntimeException | Error e) {
            out.close(); // the next connection writes again all that is unacknowledged
            throw e;
        }
    }

    private synchronized @Nullable ByteBuf nextFrame(FrameChannel out, boolean evenIfEmpty) {
        if (broken || !out.equals(channel) || !out.isWritable()) {
            return null; // flushQueued may stay set: the change of writability flushes
        }
        if (unwritten.isEmpty()) {
            seal(NO_TAIL);
        }
        Frame frame = unwritten.poll();
        long number = 0;
        if (frame != null) {
            unacknowledged.add(frame);
            number = acknowledged + unacknowledged.size();
        } else {
            flushQueued = false;
            if (!evenIfEmpty && reported == received) {
                return null;
            }
            frame = NOTHING;
        }
        reported = received;
        ByteBuf head = Frames.header(
                        out.allocate(Frames.HEADER_BYTES + frame.packets().length), number, reported, frame.length())
                .writeBytes(frame.packets());
        return frame.tail().hasRemaining() ? Unpooled.wrappedBuffer(head, Unpooled.wrappedBuffer(frame.tail())) : head;
    }

    /** Takes a frame from a connection's thread. */
    void read(FrameChannel from, ByteBuf frame) {
        if (frame.readableBytes() < Frames.HEADER_BYTES - 4) {
            throw new CorruptedFrameException("it sent a frame of only " + frame.readableBytes() + " bytes");
        }
        long number = frame.readLong();
        if (acknowledge(frame.readLong())) {
            receiver.drained();
        }
        synchronized (inbound) {
            if (number <= received || closed || broken) {
                return;
            }
            if (number != received + 1) {
                throw new CorruptedFrameException("it sent frame " + number + " after frame " + received);
            }
            byte[] packets = ByteBufUtil.getBytes(frame);
            try {
                receiver.receive(ByteBuffer.wrap(packets));
            } catch (RuntimeException | Error e) {
                breakOff(e);
                throw e;
            }
            received = number;
            unreportedBytes += packets.length;
            if (unreportedBytes >= ACK_AT_ONCE_BYTES) {
                unreportedBytes = 0;
                from.execute(flush);
            } else if (!ackQueued) {
                ackQueued = true;
                from.schedule(ACK_DELAY_MILLIS, this::acknowledgeLate);
            }
        }
    }

    private void acknowledgeLate() {
        synchronized (inbound) {
            ackQueued = false;
        }
        FrameChannel out = channel;
        if (out != null) {
            out.execute(flush);
        }
    }

    /** Drops the frames up to a number, and returns whether that made room. */
    private synchronized boolean acknowledge(long number) {
        if (closed || number <= acknowledged) {
            return false;
        }
        if (number > acknowledged + unacknowledged.size() + unwritten.size()) {
            throw new CorruptedFrameException("it acknowledged frame " + number + ", which was never sent");
        }
        long before = queuedBytes;
        long left = before;
        for (; acknowledged < number; acknowledged++) {
            left -= (unacknowledged.isEmpty() ? unwritten : unacknowledged)
                    .remove()
                    .length();
        }
        queuedBytes = left;
        return before >= SOFT_LIMIT_BYTES && left < SOFT_LIMIT_BYTES;
    }

    /** Makes a greeted connection the current one. Runs on that connection's thread. */
    void attach(FrameChannel next) {
        FrameChannel unwanted;
        synchronized (this) {
            unwanted = closed ? next : channel;
            if (!closed) {
                channel = next;
                reported = 0;
                while (!unacknowledged.isEmpty()) {
                    unwritten.addFirst(unacknowledged.removeLast());
                }
            }
        }
        if (unwanted != null) {
            unwanted.close();
        }
        if (!next.equals(unwanted)) {
            flush();
            receiver.connected();
        }
    }

    synchronized void detach(FrameChannel ended) {
        if (ended.equals(channel)) {
            channel = null;
        }
    }

    /** Ends the link, and drops what is queued. No packet is received once the receiver is told. */
    void close() {
        FrameChannel last;
        synchronized (this) {
            last = channel;
            closed = true;
            channel = null;
            batch = Unpooled.EMPTY_BUFFER;
            unwritten.clear();
            unacknowledged.clear();
            queuedBytes = 0;
        }
        if (last != null) {
            last.close();
        }
        synchronized (inbound) {
            receiver.closed();
        }
    }
}
