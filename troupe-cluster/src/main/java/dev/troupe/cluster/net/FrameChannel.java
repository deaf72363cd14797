package dev.troupe.cluster.net;

import io.netty.buffer.ByteBuf;

/** One connection, as its {@link Link} uses it. It has a network thread of its own, on which frames arrive. */
interface FrameChannel {
    /** Runs a task on the network thread. Any thread may call it. */
    void execute(Runnable task);

    /** Like {@link #execute}, after a delay. */
    void schedule(long delayMillis, Runnable task);

    boolean isNetworkThread();

    /** Returns whether there is room for a frame. When there is room again, the channel flushes its link. */
    boolean isWritable();

    ByteBuf allocate(int bytes);

    /** Takes over a frame. Network thread only. */
    void write(ByteBuf frame);

    /** Sends what has been written. Network thread only. */
    void flush();

    /** Hangs up. Any thread may call it. */
    void close();
}
