package dev.troupe.durable.codec;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * What a codec writes and reads, as plain data with no classes in it. One release stores its outline, and the next can
 * then tell whether that release could read what it would write.
 *
 * @param nodes the declared type first, and then all that it reaches
 */
record Outline(List<Node> nodes) {
    private static final Codec<Outline> CODEC = Codec.forMessages(Outline.class);
    private static final String FAMILY = "a record, an enum or a sealed type";
    private static final String FIELDS = "a record";
    private static final String CONSTANTS = "an enum";
    private static final String REPLY = "Reply";

    /** A type, with its forms, fields, constants or type arguments by name. */
    record Node(String kind, Map<String, Part> parts) {}

    /**
     * A part of a type.
     *
     * @param node the index of its own type, or -1 for a constant
     * @param optional whether a reader can do without it: a skippable field, or an earlier form that is never written
     */
    record Part(int node, boolean optional) {}

    private record Pair(int written, int read, boolean inReply) {}

    /** Takes what names the kind of a scalar, a container or a reference. */
    static Outline of(Shape root, Function<Shape, String> kinds) {
        var outline = new Outline(new ArrayList<>());
        outline.add(root, kinds, new IdentityHashMap<>());
        return outline;
    }

    static Outline decode(byte[] bytes) {
        return Objects.requireNonNull(CODEC.decode(bytes, References.NONE));
    }

    byte[] encode() {
        return CODEC.encode(this, References.NONE);
    }

    private int add(Shape shape, Function<Shape, String> kinds, IdentityHashMap<Shape, Integer> added) {
        Integer known = added.get(shape);
        if (known != null) {
            return known;
        }
        int index = nodes.size();
        added.put(shape, index);
        Map<String, Part> parts = new TreeMap<>();
        String kind = switch (shape) {
            case NamedShape _ -> FAMILY;
            case RecordShape _ -> FIELDS;
            case EnumShape _ -> CONSTANTS;
            case ReferenceShapes.OfReply _ -> REPLY;
            default -> kinds.apply(shape);
        };
        nodes.add(new Node(kind, parts));
        switch (shape) {
            case NamedShape named ->
                named.forms()
                        .forEach(form -> parts.put(
                                form.key(), new Part(add(form.body(), kinds, added), form.upcaster() != null)));
            case RecordShape record ->
                record.fields()
                        .forEach(field ->
                                parts.put(field.name(), new Part(add(field.shape(), kinds, added), field.skippable())));
            case EnumShape constants -> constants.names().forEach(name -> parts.put(name, new Part(-1, false)));
            case ReferenceShapes.OfReply reply ->
                parts.put("0", new Part(add(reply.answers().shape(), kinds, added), false));
            default ->
                shape.parts()
                        .forEach(part ->
                                parts.put(Integer.toString(parts.size()), new Part(add(part, kinds, added), false)));
        }
        return index;
    }

    /** Returns a line for each thing that this codec may write, and a codec with the other outline could not read. */
    List<String> unreadableBy(Outline reader, String name, boolean skipsNewFields) {
        Set<String> problems = new LinkedHashSet<>();
        compare(reader, new Pair(0, 0, skipsNewFields), name, new HashSet<>(), problems);
        return List.copyOf(problems);
    }

    private void compare(Outline reader, Pair pair, String place, Set<Pair> seen, Set<String> problems) {
        Node written = nodes.get(pair.written());
        Node read = reader.nodes.get(pair.read());
        String kind = written.kind();
        if (!kind.equals(read.kind())) {
            problems.add(place + " has changed from " + read.kind() + " to " + kind);
            return;
        } else if (!seen.add(pair)) {
            return;
        }
        written.parts().forEach((name, part) -> {
            Part known = read.parts().get(name);
            String inner = kind.equals(FAMILY)
                    ? name
                    : kind.equals(FIELDS) || kind.equals(CONSTANTS) ? place + "." + name : place;
            if (kind.equals(FAMILY) && part.optional()) {
                return;
            } else if (known != null && part.node() >= 0) {
                compare(
                        reader,
                        new Pair(part.node(), known.node(), pair.inReply() || kind.equals(REPLY)),
                        inner,
                        seen,
                        problems);
            } else if (known == null && !kind.equals(FIELDS)) {
                problems.add(inner + (kind.equals(FAMILY) ? " is a new subtype or version" : " is a new constant"));
            } else if (known == null && !part.optional() && !pair.inReply()) {
                problems.add(inner + " is a new field that is not @Skippable");
            }
        });
        if (kind.equals(FIELDS)) {
            read.parts().keySet().stream()
                    .filter(name -> !written.parts().containsKey(name))
                    .forEach(name ->
                            problems.add(place + "." + name + " is gone, and would read as zero, null or empty"));
        }
    }
}
