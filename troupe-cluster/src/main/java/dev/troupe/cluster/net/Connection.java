package dev.troupe.cluster.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import java.net.SocketAddress;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/** One socket: exchanges greetings after the TLS handshake, then carries a link's frames. Confined to its thread. */
final class Connection extends SimpleChannelInboundHandler<ByteBuf> {
    private final SocketTransport transport;
    private final @Nullable Link dialled;
    private @Nullable Link link;
    private boolean ended;

    /** Serves a connection that was dialled for a link, or else accepted. */
    Connection(SocketTransport transport, @Nullable Link dialled) {
        this.transport = transport;
        this.dialled = dialled;
    }

    @Override
    public void channelActive(ChannelHandlerContext ctx) {
        var _ = ctx.executor()
                .schedule(
                        () -> {
                            if (link == null) {
                                end(ctx, "it did not greet within " + SocketTransport.SILENCE_MILLIS + " ms");
                            }
                        },
                        SocketTransport.SILENCE_MILLIS,
                        TimeUnit.MILLISECONDS);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof SslHandshakeCompletionEvent handshake) {
            if (!handshake.isSuccess()) {
                if (ctx.channel().isActive()) { // not a health check that connects and hangs up
                    exceptionCaught(ctx, handshake.cause());
                }
            } else if (dialled != null) {
                greet(ctx, dialled);
            }
        } else if (event instanceof IdleStateEvent idle && link != null) {
            if (idle.state() == IdleState.READER_IDLE) {
                end(ctx, "it was silent for " + SocketTransport.SILENCE_MILLIS + " ms");
            } else {
                link.flush(true);
            }
        }
    }

    private void greet(ChannelHandlerContext ctx, Link to) {
        var _ = ctx.writeAndFlush(
                new Frames.Greeting(transport.self(), to.peer().id()).write(), ctx.voidPromise());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext ctx, ByteBuf frame) throws SSLPeerUnverifiedException {
        if (ended) {
            return;
        }
        if (link != null) {
            link.read(new NettyChannel(ctx.channel()), frame);
            return;
        }
        var certificate =
                ctx.pipeline().get(SslHandler.class).engine().getSession().getPeerCertificates()[0];
        Link greeted = transport.admit(Frames.Greeting.read(frame), certificate, dialled);
        if (dialled == null) {
            greet(ctx, greeted);
        }
        link = greeted;
        greeted.attach(new NettyChannel(ctx.channel()));
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext ctx) {
        if (link != null && ctx.channel().isWritable()) {
            ctx.executor().execute(link::flush); // not at once: this may be inside a flush
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        ended = true;
        if (link != null) {
            transport.disconnected(link, new NettyChannel(ctx.channel()));
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable thrown) {
        Throwable cause = thrown instanceof DecoderException && thrown.getCause() != null ? thrown.getCause() : thrown;
        end(ctx, cause instanceof NotSslRecordException ? "it does not speak TLS" : cause.toString());
    }

    private void end(ChannelHandlerContext ctx, String why) {
        Link known = link != null ? link : dialled;
        if (!ended && (known == null || !known.isClosed())) {
            SocketAddress remote = ctx.channel().remoteAddress();
            transport.complain(
                    link != null ? "Closed the connection to {}: {}" : "Refused a connection with {}: {}",
                    known != null ? known.peer() : String.valueOf(remote),
                    why);
        }
        channelInactive(ctx);
        var _ = ctx.close();
    }
}
