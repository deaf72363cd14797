package dev.troupe.core.spi;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of an exception when it is stored or sent to another node: for the exception and each of its causes, the
 * class with its superclasses, and the text. Its size is bounded, and it holds no stack trace.
 *
 * <p>Describing the result of {@link #toThrowable} gives the same description again. So what a workflow learns of a
 * failure does not depend on how many nodes or stores the failure passed through. No class is ever loaded by a name
 * from a description (C4).
 *
 * @param chain the exception, then its cause, and so on
 */
public record ExceptionDescription(List<Entry> chain) {
    private static final int MAX_CHAIN = 8;
    private static final int MAX_CLASSES = 32;
    private static final int MAX_CHARACTERS = 2_000;
    private static final byte FORMAT = 1;

    /** Checks that the chain has one to eight entries. */
    public ExceptionDescription {
        chain = List.copyOf(chain);
        if (chain.isEmpty() || chain.size() > MAX_CHAIN) {
            throw new IllegalArgumentException("An exception's description has " + chain.size() + " entries");
        }
    }

    /**
     * One exception, without its cause.
     *
     * @param classes the name of its class, then those of its superclasses
     * @param ownText what its {@code toString} returned, or null if that is the usual class name and message
     */
    public record Entry(
            List<String> classes,
            @Nullable String message,
            @Nullable String ownText) {
        /** Cuts what is too long. */
        public Entry {
            classes = classes.stream()
                    .limit(MAX_CLASSES)
                    .map(ExceptionDescription::cut)
                    .toList();
            message = message == null ? null : cut(message);
            ownText = ownText == null ? null : cut(ownText);
            if (classes.isEmpty()) {
                throw new IllegalArgumentException("An exception's description names no class");
            }
        }

        /** Returns the name of the exception's own class. */
        public String className() {
            return classes.getFirst();
        }

        /** Returns what the exception's {@code toString} returned. */
        public String text() {
            return ownText != null ? ownText : usualText(className(), message);
        }
    }

    /** A throwable that takes the place of one whose class cannot be made here. */
    public interface StandIn {
        /** Returns the exception that it stands for. */
        Entry original();
    }

    /** Describes an exception. It calls the exception's methods, which are user code, and survives what they throw. */
    public static ExceptionDescription of(Throwable thrown) {
        var chain = new ArrayList<Entry>();
        for (Throwable next = thrown; next != null && chain.size() < MAX_CHAIN; next = causeOf(next)) {
            chain.add(next instanceof StandIn standIn ? standIn.original() : describe(next));
        }
        return new ExceptionDescription(chain);
    }

    private static Entry describe(Throwable thrown) {
        var classes = new ArrayList<String>();
        for (Class<?> type = thrown.getClass(); type != Object.class; type = type.getSuperclass()) {
            classes.add(type.getName());
        }
        try {
            String message = thrown.getMessage();
            String text = thrown.toString();
            return new Entry(
                    classes, message, usualText(classes.getFirst(), message).equals(text) ? null : text);
        } catch (Throwable unprintable) {
            return new Entry(classes, null, "a " + classes.getFirst() + " that cannot be printed");
        }
    }

    private static @Nullable Throwable causeOf(Throwable thrown) {
        try {
            return thrown.getCause();
        } catch (Throwable unreadable) {
            return null;
        }
    }

    /** Returns the names of the classes of the exception and its causes, with their superclasses, each once. */
    public List<String> classNames() {
        return chain.stream()
                .flatMap(entry -> entry.classes().stream())
                .distinct()
                .toList();
    }

    /** Returns the exception and its causes as one text of at most 2,000 characters. */
    public String text() {
        var text = new StringBuilder();
        for (Entry entry : chain) {
            if (text.indexOf(entry.text()) < 0) { // a wrapper's message often quotes its cause
                text.append(text.isEmpty() ? "" : ", caused by ").append(entry.text());
            }
        }
        return cut(text.toString());
    }

    /** Returns a throwable that stands for the original. The JDK's most common exceptions keep their class. */
    public Throwable toThrowable() {
        return toThrowable(DescribedException::new);
    }

    /** Like {@link #toThrowable()}, with the caller's stand-ins. Their cause must not have been set. */
    public <S extends Throwable & StandIn> Throwable toThrowable(Function<Entry, S> standIns) {
        Throwable first = rebuild(chain.getFirst(), standIns);
        Throwable last = first;
        for (Entry entry : chain.subList(1, chain.size())) {
            Throwable cause = rebuild(entry, standIns);
            last.initCause(cause);
            last = cause;
        }
        return first;
    }

    private static Throwable rebuild(Entry entry, Function<Entry, ? extends Throwable> standIns) {
        String message = entry.message();
        Throwable made = switch (entry.ownText() == null ? entry.className() : "") {
            case "java.io.IOException" -> new IOException(message);
            case "java.lang.ArithmeticException" -> new ArithmeticException(message);
            case "java.lang.IllegalArgumentException" -> new IllegalArgumentException(message);
            case "java.lang.IllegalStateException" -> new IllegalStateException(message);
            case "java.lang.NullPointerException" -> new NullPointerException(message);
            case "java.lang.RuntimeException" -> new RuntimeException(message);
            case "java.lang.UnsupportedOperationException" -> new UnsupportedOperationException(message);
            case "java.util.NoSuchElementException" -> new NoSuchElementException(message);
            case "java.util.concurrent.TimeoutException" -> new TimeoutException(message);
            default -> standIns.apply(entry);
        };
        made.setStackTrace(new StackTraceElement[0]); // this thread's frames would mislead
        return made;
    }

    /** Returns the form that is stored and sent. Its first byte is 1, which no printable text starts with. */
    public byte[] toBytes() {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            out.writeByte(FORMAT);
            out.writeByte(chain.size());
            for (Entry entry : chain) {
                out.writeByte(entry.classes().size());
                for (String name : entry.classes()) {
                    out.writeUTF(name);
                }
                writeOptional(out, entry.message());
                writeOptional(out, entry.ownText());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /**
     * Reverses {@link #toBytes}.
     *
     * @throws IllegalArgumentException if the bytes are not a description
     */
    public static ExceptionDescription fromBytes(byte[] bytes) {
        try (var in = new DataInputStream(new ByteArrayInputStream(bytes))) {
            if (in.readByte() != FORMAT) {
                throw new IOException("unknown format");
            }
            var chain = new ArrayList<Entry>();
            for (int entries = in.readUnsignedByte(); entries > 0; entries--) {
                var classes = new ArrayList<String>();
                for (int names = in.readUnsignedByte(); names > 0; names--) {
                    classes.add(in.readUTF());
                }
                chain.add(new Entry(classes, readOptional(in), readOptional(in)));
            }
            return new ExceptionDescription(chain);
        } catch (IOException e) {
            throw new IllegalArgumentException("An exception's description is damaged: " + e, e);
        }
    }

    private static void writeOptional(DataOutputStream out, @Nullable String text) throws IOException {
        out.writeBoolean(text != null);
        if (text != null) {
            out.writeUTF(text);
        }
    }

    private static @Nullable String readOptional(DataInputStream in) throws IOException {
        return in.readBoolean() ? in.readUTF() : null;
    }

    private static String usualText(String className, @Nullable String message) {
        return message == null ? className : className + ": " + message;
    }

    private static String cut(String text) {
        return text.length() <= MAX_CHARACTERS
                ? text
                : text.substring(0, text.offsetByCodePoints(MAX_CHARACTERS + 1, -1)); // never within a surrogate pair
    }

    private static final class DescribedException extends RuntimeException implements StandIn {
        private final transient Entry original;

        DescribedException(Entry original) {
            super(original.message());
            this.original = original;
        }

        @Override
        public Entry original() {
            return original;
        }

        @Override
        @SuppressWarnings("OverrideThrowableToString") // it prints as the original did
        public String toString() {
            return original.text();
        }
    }
}
