package dev.troupe.cluster.wire;

import dev.troupe.cluster.RemoteException;
import dev.troupe.core.spi.ExceptionDescription;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Exceptions on the wire, as an {@link ExceptionDescription}. No bytes stand for no exception. */
public final class Causes {
    private Causes() {}

    /** Returns an exception as it would arrive on another node. */
    public static Throwable afterHop(Throwable cause) {
        return ExceptionDescription.of(cause).toThrowable(RemoteCause::new);
    }

    static void write(ByteBuf out, @Nullable Throwable cause) {
        byte[] bytes =
                cause == null ? new byte[0] : ExceptionDescription.of(cause).toBytes();
        out.writeInt(bytes.length).writeBytes(bytes);
    }

    static @Nullable Throwable read(ByteBuffer in) {
        ByteBuffer field = Fields.bytes(in);
        byte[] bytes = new byte[field.remaining()];
        field.get(bytes);
        return bytes.length == 0 ? null : ExceptionDescription.fromBytes(bytes).toThrowable(RemoteCause::new);
    }

    private static final class RemoteCause extends RemoteException implements ExceptionDescription.StandIn {
        private final transient ExceptionDescription.Entry original;

        RemoteCause(ExceptionDescription.Entry original) {
            super(original.className(), original.message());
            this.original = original;
        }

        @Override
        public ExceptionDescription.Entry original() {
            return original;
        }

        @Override
        @SuppressWarnings("OverrideThrowableToString") // it prints as the original did
        public String toString() {
            return original.text();
        }
    }
}
