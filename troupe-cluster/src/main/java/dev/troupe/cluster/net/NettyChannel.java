package dev.troupe.cluster.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.util.concurrent.TimeUnit;

/** A socket's connection. */
record NettyChannel(Channel channel) implements FrameChannel {
    @Override
    public void execute(Runnable task) {
        channel.eventLoop().execute(task);
    }

    @Override
    public void schedule(long delayMillis, Runnable task) {
        var _ = channel.eventLoop().schedule(task, delayMillis, TimeUnit.MILLISECONDS);
    }

    @Override
    public boolean isNetworkThread() {
        return channel.eventLoop().inEventLoop();
    }

    @Override
    public boolean isWritable() {
        return channel.isWritable();
    }

    @Override
    public ByteBuf allocate(int bytes) {
        return channel.alloc().heapBuffer(bytes);
    }

    @Override
    public void write(ByteBuf frame) {
        var _ = channel.write(frame, channel.voidPromise());
    }

    @Override
    public void flush() {
        channel.flush();
    }

    @Override
    public void close() {
        var _ = channel.close();
    }
}
