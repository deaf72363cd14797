package dev.troupe.durable.codec;

import java.util.List;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.sym.PropertyNameMatcher;
import tools.jackson.core.util.BufferRecycler;
import tools.jackson.core.util.Named;
import tools.jackson.core.util.RecyclerPool;
import tools.jackson.dataformat.cbor.CBORFactory;
import tools.jackson.dataformat.cbor.CBORReadFeature;

/** Jackson's parser. Its limits are given here, since an application can change their defaults for the whole JVM. */
final class Cbor {
    // A record or a map is two levels of CBOR, and a scalar may be one more. Limits refuses first, and says why.
    private static final int MAX_NESTING = 2 * Codec.MAX_DEPTH + 4;
    private static final int MAX_NAME_BYTES = 1100; // 255 characters of 4 bytes, and a version

    static final CBORFactory FACTORY = CBORFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_NESTING)
                    .maxNameLength(MAX_NAME_BYTES)
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .build())
            .recyclerPool(new Buffers())

            // Without this, Jackson 3.1, which Spring Boot 4 brings, cannot say which name was unknown.
            .enable(TokenStreamFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .enable(CBORReadFeature.DECODE_USING_STANDARD_NEGATIVE_BIGINT_ENCODING)
            .enable(CBORReadFeature.READ_UNDEFINED_AS_EMBEDDED_OBJECT)
            .enable(CBORReadFeature.READ_SIMPLE_VALUE_AS_EMBEDDED_OBJECT)
            .build();

    private Cbor() {}

    private static final class Buffers implements RecyclerPool<BufferRecycler> {
        private static final Spares<BufferRecycler> SPARES = new Spares<>(BufferRecycler::new);

        @Override
        public BufferRecycler acquirePooled() {
            return SPARES.take();
        }

        @Override
        public void releasePooled(BufferRecycler buffers) {
            SPARES.keep(buffers);
        }
    }

    /** Returns a matcher that gives the index of a key in this list, without making a string of it. */
    static PropertyNameMatcher matcher(List<String> keys) {
        return FACTORY.constructNameMatcher(keys.stream().map(Named::fromString).toList(), false);
    }
}
