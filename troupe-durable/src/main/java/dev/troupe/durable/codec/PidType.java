package dev.troupe.durable.codec;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@code T} of a {@code Pid<T>} field. A codec, and all the codecs reached from it, share one instance for each
 * {@code T}, so actors that pass addresses back and forth make no new ones.
 */
public final class PidType {
    private final Declared type;
    private final Supplier<Codec<Object>> build;
    private volatile @Nullable Codec<Object> messages; // a race builds it twice, and either will do

    PidType(Declared type, Supplier<Codec<Object>> build) {
        this.type = type;
        this.build = build;
    }

    /**
     * Returns the codec of {@code T}. It is made on first use, since an address may be held and watched even when its
     * messages cannot leave their process.
     *
     * @throws CodecException if {@code T} cannot be encoded
     */
    public Codec<Object> messages() {
        Codec<Object> codec = messages;
        if (codec == null) {
            codec = build.get();
            messages = codec;
        }
        return codec;
    }

    @Override
    public String toString() {
        return "Pid<" + type + ">";
    }
}
