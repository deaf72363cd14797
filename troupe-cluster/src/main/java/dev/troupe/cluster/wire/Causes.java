package dev.troupe.cluster.wire;

import static dev.troupe.cluster.wire.Fields.text;

import dev.troupe.cluster.RemoteException;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.NoSuchElementException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Exceptions on the wire: a class's name and a message. No class is ever loaded by a name that a peer sent (C4). */
final class Causes {
    private Causes() {}

    static void write(ByteBuf out, @Nullable Throwable cause) {
        if (cause == null) {
            text(out, "");
            return;
        }
        text(
                out,
                cause instanceof RemoteException remote
                        ? remote.className()
                        : cause.getClass().getName());
        text(out, messageOf(cause));
    }

    private static String messageOf(Throwable cause) {
        try {
            String message = cause.getMessage();
            return message == null ? "" : message;
        } catch (Throwable unprintable) { // it is user code, and half a packet would break the link
            return "";
        }
    }

    static @Nullable Throwable read(ByteBuffer in) {
        String type = text(in);
        if (type.isEmpty()) {
            return null;
        }
        String text = text(in);
        String message = text.isEmpty() ? null : text;
        Throwable cause = switch (type) {
            case "java.io.IOException" -> new IOException(message);
            case "java.lang.ArithmeticException" -> new ArithmeticException(message);
            case "java.lang.IllegalArgumentException" -> new IllegalArgumentException(message);
            case "java.lang.IllegalStateException" -> new IllegalStateException(message);
            case "java.lang.NullPointerException" -> new NullPointerException(message);
            case "java.lang.RuntimeException" -> new RuntimeException(message);
            case "java.lang.UnsupportedOperationException" -> new UnsupportedOperationException(message);
            case "java.util.NoSuchElementException" -> new NoSuchElementException(message);
            case "java.util.concurrent.TimeoutException" -> new TimeoutException(message);
            default -> new RemoteException(type, message);
        };
        cause.setStackTrace(new StackTraceElement[0]); // the network thread's would mislead
        return cause;
    }
}
