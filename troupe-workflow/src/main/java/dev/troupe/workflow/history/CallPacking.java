package dev.troupe.workflow.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.StepStatus.State;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of {@link RunEvent.Packed}: the calls of a run that has ended, in about 12 bytes each beside their names
 * and results. Numbers are varints, and each time is the distance from the time before it. A name or a result
 * leaves out the start that it shares with the one before, such as the name of its record.
 */
final class CallPacking {
    // The positions in these lists are stored, so only ever add to their ends. STATES fills its bit field.
    private static final List<Kind> KINDS = List.of(Kind.STEP, Kind.SLEEP, Kind.SIGNAL, Kind.CHILD, Kind.CHANGE);
    private static final List<State> STATES = List.of(State.COMPLETED, State.TIMED_OUT, State.FAILED, State.CANCELLED);
    private static final List<Entry.Undo> UNDOS =
            List.of(Entry.Undo.NOT_BEGUN, Entry.Undo.DONE, Entry.Undo.SKIPPED, Entry.Undo.OWED, Entry.Undo.RUNNING);
    // A call starts with one number of these bit fields. For most calls it takes one byte.
    private static final int KIND_MASK = 7;
    private static final int STATE_SHIFT = 3;
    private static final int STATE_MASK = 3;
    private static final int ONE_CLEAN_ATTEMPT = 1 << 5;
    private static final int UNDOABLE = 1 << 6;
    private static final int OPTIONAL = 1 << 7;
    private static final int HAS_FAULT = 1 << 8;
    private static final int UNDO_SHIFT = 9;

    private CallPacking() {}

    /** Packs calls that have all ended. */
    static RunEvent.Packed pack(List<Entry> entries, long at) {
        var out = new Writer(at);
        List<DurablePid<RunMessage>> children = new ArrayList<>(0);
        var names = new FrontCoder();
        var results = new FrontCoder();
        for (Entry entry : entries) {
            boolean clean = hasOneCleanAttempt(entry);
            out.number(KINDS.indexOf(entry.kind())
                    | (STATES.indexOf(entry.state) << STATE_SHIFT)
                    | (clean ? ONE_CLEAN_ATTEMPT : 0)
                    | (entry.undoable ? UNDOABLE : 0)
                    | (entry.optional ? OPTIONAL : 0)
                    | (entry.fault != null ? HAS_FAULT : 0)
                    | (UNDOS.indexOf(entry.undo) << UNDO_SHIFT));
            names.write(out, entry.name().getBytes(UTF_8));
            out.time(entry.startedAt);
            if (clean) {
                out.time(entry.spans.getFirst().from());
            } else {
                packAttempts(out, entry);
            }
            out.time(entry.endedAt);
            results.write(out, entry.result);
            if (entry.fault != null) {
                out.text(entry.fault.step());
                out.text(entry.fault.reason());
                out.number(entry.fault.causes().size());
                entry.fault.causes().forEach(out::text);
            }
            if (entry.child != null) {
                children.add(entry.child);
            }
        }
        return new RunEvent.Packed(at, out.data.toByteArray(), children);
    }

    private static boolean hasOneCleanAttempt(Entry entry) {
        if (entry.attempts != 1 || entry.undoAttempts != 0 || entry.spans.size() != 1) {
            return false;
        }
        Entry.Span span = entry.spans.getFirst();
        return !span.undo() && span.error() == null && span.to() == entry.endedAt;
    }

    private static void packAttempts(Writer out, Entry entry) {
        out.number(entry.attempts);
        out.number(entry.undoAttempts);
        out.number(entry.spans.size());
        for (Entry.Span span : entry.spans) {
            out.number(span.undo() ? 1 : 0);
            out.time(span.from());
            out.time(span.to());
            out.text(span.error());
        }
    }

    /** Reverses {@link #pack}. */
    static List<Entry> unpack(RunEvent.Packed packed) {
        var in = new Reader(packed.calls(), packed.at());
        Iterator<DurablePid<RunMessage>> children = packed.children().iterator();
        List<Entry> entries = new ArrayList<>();
        var names = new FrontCoder();
        var results = new FrontCoder();
        while (in.data.hasRemaining()) {
            int flags = in.count();
            var entry = new Entry(
                    entries.size(),
                    KINDS.get(flags & KIND_MASK),
                    new String(requireNonNull(names.read(in)), UTF_8),
                    in.time(),
                    STATES.get((flags >> STATE_SHIFT) & STATE_MASK));
            entry.undo = UNDOS.get(flags >> UNDO_SHIFT);
            entry.undoable = (flags & UNDOABLE) != 0;
            entry.optional = (flags & OPTIONAL) != 0;
            if ((flags & ONE_CLEAN_ATTEMPT) != 0) {
                var span = new Entry.Span(false, in.time(), in.time(), null);
                entry.attempts = 1;
                entry.spans.add(span);
                entry.close(span.to(), entry.state);
            } else {
                unpackAttempts(in, entry);
                entry.close(in.time(), entry.state);
            }
            entry.result = results.read(in);
            if ((flags & HAS_FAULT) != 0) {
                entry.fault = new Fault(
                        in.text(),
                        requireNonNull(in.text()),
                        IntStream.range(0, in.count())
                                .mapToObj(_ -> requireNonNull(in.text()))
                                .toList());
            }
            entry.child = entry.kind() == Kind.CHILD ? children.next() : null;
            entries.add(entry);
        }
        return entries;
    }

    private static void unpackAttempts(Reader in, Entry entry) {
        entry.attempts = in.count();
        entry.undoAttempts = in.count();
        for (int spans = in.count(); spans > 0; spans--) {
            entry.spans.add(new Entry.Span(in.count() == 1, in.time(), in.time(), in.text()));
        }
    }

    /** Bundles the events of a run that has no parent and no child. Its token and its trace id are 32 hex digits. */
    static RunEvent.Bundled bundle(RunEvent.Started start, RunEvent.Packed calls, RunEvent.Ended end) {
        var out = new Writer(start.at());
        out.bytes(HexFormat.of().parseHex(start.token()));
        out.bytes(start.input());
        out.bytes(HexFormat.of().parseHex(start.trace()));
        out.number(start.scoped() ? 1 : 0);
        out.bytes(calls.calls());
        out.time(end.at());
        out.bytes(end.result());
        return new RunEvent.Bundled(start.at(), out.data.toByteArray());
    }

    /** Reverses {@link #bundle}. */
    static List<RunEvent> unbundle(RunEvent.Bundled bundled) {
        long at = bundled.at();
        var in = new Reader(bundled.data(), at);
        return List.of(
                new RunEvent.Started(at, in.hex(), requireNonNull(in.bytes()), in.hex(), null, in.count() == 1),
                new RunEvent.Packed(at, requireNonNull(in.bytes()), List.of()),
                new RunEvent.Ended(in.time(), in.bytes()));
    }

    /** Writes or reads values in turn, each as the length that it shares with the last one, and its rest. */
    private static final class FrontCoder {
        private byte[] last = {};

        void write(Writer out, byte @Nullable [] value) {
            if (value == null) {
                out.bytes(null);
                return;
            }
            int mismatch = Arrays.mismatch(last, value);
            int shared = mismatch < 0 ? value.length : mismatch;
            out.bytes(Arrays.copyOfRange(value, shared, value.length));
            out.number(shared);
            last = value;
        }

        byte @Nullable [] read(Reader in) {
            byte[] rest = in.bytes();
            if (rest == null) {
                return null;
            }
            int shared = in.count();
            last = Arrays.copyOf(last, shared + rest.length);
            System.arraycopy(rest, 0, last, shared, rest.length);
            return last;
        }
    }

    private static final class Writer {
        private final ByteArrayOutputStream data = new ByteArrayOutputStream(512);
        private long lastTime;

        Writer(long time) {
            lastTime = time;
        }

        void number(long value) {
            long rest = value;
            for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
                data.write((int) rest | 0x80);
            }
            data.write((int) rest);
        }

        void time(long micros) {
            long distance = micros - lastTime;
            number((distance << 1) ^ (distance >> 63));
            lastTime = micros;
        }

        void bytes(byte @Nullable [] value) {
            number(value == null ? 0 : value.length + 1L);
            if (value != null) {
                data.writeBytes(value);
            }
        }

        void text(@Nullable String value) {
            bytes(value == null ? null : value.getBytes(UTF_8));
        }
    }

    private static final class Reader {
        private final ByteBuffer data;
        private long lastTime;

        Reader(byte[] bytes, long time) {
            data = ByteBuffer.wrap(bytes);
            lastTime = time;
        }

        String hex() {
            return HexFormat.of().formatHex(requireNonNull(bytes()));
        }

        long number() {
            long value = 0;
            for (int shift = 0; ; shift += 7) {
                byte next = data.get();
                value |= (next & 0x7FL) << shift;
                if (next >= 0) {
                    return value;
                }
            }
        }

        int count() {
            return Math.toIntExact(number());
        }

        long time() {
            long zigzag = number();
            lastTime += (zigzag >>> 1) ^ -(zigzag & 1);
            return lastTime;
        }

        byte @Nullable [] bytes() {
            int length = count() - 1;
            if (length < 0) {
                return null;
            }
            byte[] value = new byte[length];
            data.get(value);
            return value;
        }

        @Nullable
        String text() {
            byte[] value = bytes();
            return value == null ? null : new String(value, UTF_8);
        }
    }
}
