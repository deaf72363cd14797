package dev.troupe.durable.dedup;

import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.commit.Reader;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.store.MessageIds;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of all of one entity's message ids. Only the entity stores its ids, so it can tell that an id is new
 * without waiting for the store. Turn owner only.
 *
 * <p>The filter is built from a read in the background, once the entity has had a few ids. It is built again at eight times
 * the size when it is full. An entity with more ids than {@link #MOST_IDS} does without.
 */
final class KnownIds {
    private static final int IDS_BEFORE_FILTER = 4; // most entities get fewer while they are in memory
    private static final int MOST_IDS = 8192; // the filter then takes 20 kB
    private static final int FEWEST_ADDED = 256; // ids between two reads
    private static final int BITS_PER_ID = 10; // with four probes, about 1% of new ids are looked up all the same
    private static final int PROBES = 4;

    private final Reader reader;
    private final Address address;
    private int idsUntilRead = IDS_BEFORE_FILTER; // 0 while a read is under way, and for good if there are too many
    private Reader.@Nullable Read<byte[]> read;
    private List<byte[]> addedDuringRead = List.of();
    private long @Nullable [] bits;

    KnownIds(Reader reader, Address address) {
        this.reader = reader;
        this.address = address;
    }

    /** Returns true only if the store has no row for this token. It never blocks. */
    boolean lacks(byte[] token) {
        if (read != null && read.getAsBoolean()) {
            build(read);
        }
        if (bits == null) {
            return false;
        }
        for (int probe = 0; probe < PROBES; probe++) {
            int bit = bit(token, probe, bits);
            if ((bits[bit >>> 6] & (1L << bit)) == 0) {
                return true;
            }
        }
        return false;
    }

    /**
     * Notes an id that is about to be stored.
     *
     * @param unstored includes every id of the entity that may not be stored yet, and so this one
     */
    void add(byte[] token, Collection<DedupRecord> unstored) {
        if (bits != null) {
            set(token, bits);
        }
        if (read != null) {
            addedDuringRead.add(token);
        } else if (idsUntilRead > 0 && --idsUntilRead == 0) {
            addedDuringRead = new ArrayList<>(
                    unstored.stream().map(record -> record.key.token()).toList());
            read = reader.begin(MessageIds.TOKENS, MessageIds.tokensOf(address, MOST_IDS + 1));
        }
    }

    /** Returns about how much heap this takes. */
    long bytes() {
        return bits == null ? 0 : (long) bits.length * Long.BYTES;
    }

    private void build(Reader.Read<byte[]> finished) {
        List<byte[]> tokens = addedDuringRead;
        read = null;
        addedDuringRead = List.of();
        bits = null;
        try {
            tokens.addAll(finished.rows(Target.FOREVER));
        } catch (StoreException e) {
            return; // each id is looked up, as without a filter
        }
        if (tokens.size() <= MOST_IDS) {
            idsUntilRead = Math.max(FEWEST_ADDED, Math.min(7 * tokens.size(), MOST_IDS - tokens.size()));
            var filter = new long[Math.ceilDiv((tokens.size() + idsUntilRead) * BITS_PER_ID, Long.SIZE)];
            tokens.forEach(token -> set(token, filter));
            bits = filter;
        }
    }

    private static void set(byte[] token, long[] filter) {
        for (int probe = 0; probe < PROBES; probe++) {
            int bit = bit(token, probe, filter);
            filter[bit >>> 6] |= 1L << bit;
        }
    }

    /** A token ends with 16 bytes of a cryptographic hash, so it needs no further hashing. */
    private static int bit(byte[] token, int probe, long[] filter) {
        return Integer.remainderUnsigned(
                ByteBuffer.wrap(token).getInt(token.length - (probe + 1) * Integer.BYTES), filter.length * Long.SIZE);
    }
}
