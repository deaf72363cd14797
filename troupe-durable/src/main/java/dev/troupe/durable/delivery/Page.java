package dev.troupe.durable.delivery;

import dev.troupe.durable.memory.MemoryAccount;
import dev.troupe.durable.memory.MemoryBudget;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.store.SizedRow;
import java.util.List;
import java.util.stream.Stream;

/**
 * Some of an entity's stored mail or timers, read within the memory budget (D9).
 *
 * @param hasMore whether further rows may follow
 * @param memory to be released when the rows have been handled
 */
record Page<R extends SizedRow>(List<R> rows, boolean hasMore, MemoryAccount.Reservation memory) {
    private static final byte[] NOTHING = {};
    private static final int ROW_BYTES = 256; // the envelope and its parts

    /** Blocks for memory, and then for the rows of a key. A page has at least one row, unless there is none. */
    static <R extends SizedRow> Page<R> read(Recipient entity, Query<R> query, int mostRows, Object... key) {
        MemoryAccount account = entity.memory();
        long largest = account.pageBytes();
        long bytes = largest;
        while (true) {
            MemoryAccount.Reservation memory = account.reserve((bytes + largest) * MemoryBudget.HEAP_PER_ENCODED_BYTE);
            long kept = 0;
            try {
                List<R> found = entity.delivery()
                        .node()
                        .reader()
                        .read(
                                query,
                                Stream.concat(Stream.of(key), Stream.of(largest, NOTHING, bytes))
                                        .toArray());
                int fitting = 0;
                long size = 0;
                for (; fitting < found.size() && found.get(fitting).size() <= largest; fitting++) {
                    size += found.get(fitting).size();
                }
                if (fitting > 0 || found.isEmpty()) {
                    kept = size * MemoryBudget.HEAP_PER_ENCODED_BYTE + (long) fitting * ROW_BYTES;
                    return new Page<>(
                            found.subList(0, fitting),
                            fitting < found.size() || fitting == mostRows || size >= bytes,
                            memory);
                }
                largest = found.getFirst().size(); // the first row is large, so it gets a page of its own
                bytes = 1;
            } finally {
                memory.shrinkTo(kept);
            }
        }
    }
}
