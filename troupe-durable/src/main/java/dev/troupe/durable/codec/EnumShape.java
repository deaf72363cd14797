package dev.troupe.durable.codec;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An enum's constant, as its stored name. Its position is never stored. */
final class EnumShape implements Shape {
    private final String label;
    private final byte[][] names;
    private final Map<String, Object> constants = new HashMap<>();

    /** The names are in the order of the constants. */
    EnumShape(Class<?> type, List<String> names) {
        this.label = type.getSimpleName();
        this.names = names.stream()
                .map(name -> Output.fragment(out -> out.text(name)))
                .toArray(byte[][]::new);
        Object[] values = type.getEnumConstants();
        for (int i = 0; i < values.length; i++) {
            constants.put(names.get(i), values[i]);
        }
    }

    Set<String> names() {
        return constants.keySet();
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // only an index into this JVM's table
    public void write(Output out, Object value) {
        out.raw(names[((Enum<?>) value).ordinal()]);
    }

    @Override
    public Object read(Input in) {
        String name = in.text();
        Object constant = constants.get(name);
        if (constant == null) {
            throw NewerReleaseException.unknown(label + " has no constant \"" + CodecException.printable(name) + '"');
        }
        return constant;
    }
}
