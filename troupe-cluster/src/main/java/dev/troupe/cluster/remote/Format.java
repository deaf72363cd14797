package dev.troupe.cluster.remote;

import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.CodecException;
import dev.troupe.durable.codec.References;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** How one recipient's messages become bytes. Both directions throw {@code CodecException}. */
public interface Format {
    /** Returns the format of a registered type. */
    @SuppressWarnings("unchecked") // a Pid<T> admits only a T
    static Format of(Codec<?> codec) {
        return new Coded((Codec<Object>) codec);
    }

    /** Returns a number that is the same on every node for one stored type name. */
    int tag();

    /** Returns the codec of the user's messages, or throws if there is none. */
    Codec<Object> codec();

    /** Encodes an envelope's message. */
    byte[] encode(Object message, References references);

    /** Decodes the remaining bytes of a buffer that wraps an array. */
    @Nullable
    Object decode(ByteBuffer bytes, References references);

    /** No message at all. */
    record Refusing(String why) implements Format {
        @Override
        public int tag() {
            return 0;
        }

        @Override
        public Codec<Object> codec() {
            throw new CodecException(why);
        }

        @Override
        public byte[] encode(Object message, References references) {
            throw new CodecException(why);
        }

        @Override
        public Object decode(ByteBuffer bytes, References references) {
            throw new CodecException(why);
        }
    }

    /** See {@link #of}. */
    record Coded(Codec<Object> codec) implements Format {
        @Override
        public int tag() {
            return codec.name().hashCode();
        }

        @Override
        public byte[] encode(Object message, References references) {
            return codec.encode(message, references);
        }

        @Override
        @SuppressWarnings("ByteBufferBackingArray") // the offset is respected
        public @Nullable Object decode(ByteBuffer bytes, References references) {
            return codec.decode(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining(), references);
        }
    }
}
