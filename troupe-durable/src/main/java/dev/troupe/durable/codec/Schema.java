package dev.troupe.durable.codec;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.codec.NamedShape.Form;
import dev.troupe.durable.records.Skippable;
import dev.troupe.durable.records.StoredVersion;
import dev.troupe.durable.records.Upcaster;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One registration: walks a declared type, makes the shapes of all that it reaches, and refuses whatever would not come
 * back equal (D8). One thread uses it until {@link #register} returns; after that only {@code pidTypes} and {@code meaning} change.
 */
final class Schema {
    // Ends a type such as Nest<T>(Nest<List<T>> inner), which has no end of instantiations.
    private static final int MAX_TYPE_SIZE = 64;

    private final @Nullable Class<?> onlyPidType;
    private final Map<Declared, PidType> pidTypes;
    private final Map<Declared, Shape> shapes = new HashMap<>();
    private final SortedSet<String> facts = new TreeSet<>();
    private final Set<Integer> fieldTags = new HashSet<>();
    private final Set<Class<?>> storedTypes = new HashSet<>(); // records and enums, earlier forms included
    private final Set<Method> upcasters = new HashSet<>();
    private long fingerprint;
    private volatile @Nullable Long meaning;

    /** With an {@code onlyPidType}, no other reference is allowed. */
    Schema(@Nullable Class<?> onlyPidType) {
        this(onlyPidType, new ConcurrentHashMap<>());
    }

    private Schema(@Nullable Class<?> onlyPidType, Map<Declared, PidType> pidTypes) {
        this.onlyPidType = onlyPidType;
        this.pidTypes = pidTypes;
    }

    <T> Codec<T> register(Declared type) {
        try {
            Shape shape = shape(type);
            fingerprint = Codec.hash(type.storedName() + "\n" + String.join("\n", facts));
            return codec(type, shape, false);
        } catch (CodecException e) {
            throw CodecException.during("Cannot register " + type, e);
        }
    }

    long fingerprint() {
        return fingerprint;
    }

    /** See {@link Codec#meaning}. A plain record or enum of version 1 adds nothing to it. */
    long meaning() {
        Long known = meaning;
        if (known == null) {
            meaning = known = readMeaning();
        }
        return known;
    }

    private long readMeaning() {
        List<String> parts = new ArrayList<>();
        for (Class<?> type : storedTypes) {
            List<String> constructor = type.isRecord() ? Bytecode.ofConstructor(type) : List.of();
            if (StoredNames.version(type) > 1 || !constructor.isEmpty()) {
                parts.add(StoredNames.versioned(type) + " " + constructor);
            }
        }
        for (Method upcaster : upcasters) {
            parts.add("from " + StoredNames.versioned(upcaster.getParameterTypes()[0]) + " " + Bytecode.of(upcaster));
        }
        return parts.isEmpty() ? 0 : Codec.hash(String.join("\n", new TreeSet<>(parts)));
    }

    /** Returns the outline of one of this schema's shapes. */
    Outline outline(Shape root) {
        IdentityHashMap<Shape, String> kinds = new IdentityHashMap<>();
        shapes.forEach((type, shape) -> kinds.put(shape, kindOf(type.raw())));
        return Outline.of(root, shape -> kinds.getOrDefault(shape, "a number")); // as inside an OptionalInt
    }

    /** Names a class by what it is stored as, so that a change from Map to TreeMap is no change. */
    private static String kindOf(Class<?> raw) {
        return Stream.of(List.class, Set.class, Map.class)
                .filter(container -> container.isAssignableFrom(raw))
                .map(Class::getSimpleName)
                .findFirst()
                .orElse(raw.getSimpleName());
    }

    /** Returns the tags that stand for this release's fields in a digest. */
    Set<Integer> fieldTags() {
        return fieldTags;
    }

    private <T> Codec<T> codec(Declared type, Shape shape, boolean skipsNewFields) {
        return new Codec<>(this, shape, type.storedName(), Codec.MAX_BYTES, skipsNewFields);
    }

    private Shape shape(Declared type) {
        Shape shape = shapes.get(type);
        if (shape == null) {
            shape = make(type);
            shapes.put(type, shape);
        }
        return shape;
    }

    private Shape make(Declared type) {
        Class<?> raw = type.raw();
        if (type.size() > MAX_TYPE_SIZE) {
            throw new CodecException("the type arguments of " + raw.getSimpleName() + " grow without end");
        }
        if (Pid.class.isAssignableFrom(raw) || raw == Reply.class) {
            return reference(type);
        }
        Shape shape = Scalars.of(raw);
        if (shape == null) {
            shape = Containers.of(type, this::shape);
        }
        return shape == null ? named(type) : shape;
    }

    private Shape reference(Declared type) {
        if (onlyPidType != null && type.raw() != onlyPidType) {
            throw new CodecException(
                    type + " would not outlive its process; the only reference that events and state may hold is a "
                            + onlyPidType.getSimpleName());
        }
        Declared taken = type.argument(0);
        if (type.raw() == Reply.class) {
            return new ReferenceShapes.OfReply(codec(taken, shape(taken), true));
        }
        PidType declared = pidTypes.computeIfAbsent(
                taken, _ -> new PidType(taken, () -> new Schema(null, pidTypes).register(taken)));
        return new ReferenceShapes.OfPid(type.raw(), declared);
    }

    private Shape named(Declared type) {
        var shape = new NamedShape(type.toString());
        shapes.put(type, shape);
        Map<Class<?>, Declared> family = new LinkedHashMap<>();
        collect(type, family);
        var keys = new StoredNames();
        List<Form> forms = new ArrayList<>();
        for (Declared member : family.values()) {
            if (!member.raw().isInterface()) {
                forms.add(form(member, null, keys));
                facts.add(type.storedName() + " = " + StoredNames.versioned(member.raw()));
            }
            for (Method method : member.raw().getDeclaredMethods()) {
                if (method.isAnnotationPresent(Upcaster.class)) {
                    forms.add(form(earlierForm(member, method), ModuleAccess.function(method), keys));
                    upcasters.add(method);
                }
            }
        }
        shape.define(forms);
        return shape;
    }

    /** Adds the type and all of its subtypes. One that is reached through two parents is added once. */
    private static void collect(Declared type, Map<Class<?>, Declared> family) {
        Class<?> raw = type.raw();
        if (family.putIfAbsent(raw, type) != null || raw.isRecord() || raw.isEnum()) {
            return;
        }
        if (!raw.isInterface() || !raw.isSealed()) {
            throw new CodecException(type + " would not come back equal: " + advice(raw));
        }
        if (raw.isAnnotationPresent(StoredVersion.class)) {
            throw new CodecException("the @StoredVersion of " + type + " belongs on the record or enum that changed");
        }
        for (Class<?> subtype : raw.getPermittedSubclasses()) {
            collect(type.narrowTo(subtype), family);
        }
    }

    private static String advice(Class<?> raw) {
        if (raw == Object.class) {
            return "its class is not known; declare an exact type, with all of its type arguments";
        }
        if (raw.isArray()) {
            return "arrays are compared by identity; use a List, or byte[] for binary data";
        }
        if (Collection.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw) || raw == Iterable.class) {
            return "declare it as a List, a Set or a Map";
        }
        return raw.isInterface()
                ? "it is an interface that is not sealed"
                : "it is not a record, an enum or a sealed interface";
    }

    private static Declared earlierForm(Declared owner, Method upcaster) {
        Class<?>[] parameters = upcaster.getParameterTypes();
        if (!Modifier.isStatic(upcaster.getModifiers())
                || parameters.length != 1
                || !(parameters[0].isRecord() || parameters[0].isEnum())
                || !owner.raw().isAssignableFrom(upcaster.getReturnType())) {
            throw new CodecException("the @Upcaster " + owner + "." + upcaster.getName()
                    + " must be static, take one record or enum, and return a " + owner);
        }
        Map<Type, Declared> variables = new HashMap<>();
        owner.match(upcaster.getGenericReturnType(), variables);
        return Declared.of(upcaster.getGenericParameterTypes()[0], variables);
    }

    private Form form(Declared type, @Nullable MethodHandle upcaster, StoredNames keys) {
        Class<?> raw = type.raw();
        String key = keys.claim(StoredNames.versioned(raw), raw.getName());
        storedTypes.add(raw);
        Shape body = raw.isEnum() ? constants(raw, key) : fields(type, key);
        return new Form(raw, key, body, upcaster);
    }

    private Shape constants(Class<?> type, String key) {
        var taken = new StoredNames();
        List<String> names = new ArrayList<>();
        for (Object constant : type.getEnumConstants()) {
            Field field = ModuleAccess.field(type, ((Enum<?>) constant).name());
            String name = taken.claim(StoredNames.of(field), type.getSimpleName() + "." + field.getName());
            names.add(name);
            facts.add(key + "." + name);
        }
        return new EnumShape(type, names);
    }

    private Shape fields(Declared type, String key) {
        Class<?> raw = type.raw();
        MethodHandle constructor = ModuleAccess.constructor(raw);
        var taken = new StoredNames();
        List<RecordShape.Field> fields = new ArrayList<>();
        for (RecordComponent component : raw.getRecordComponents()) {
            Field field = ModuleAccess.field(raw, component.getName());
            String label = raw.getSimpleName() + "." + field.getName();
            String name = taken.claim(StoredNames.of(field), label);
            Declared declared = Declared.of(component.getGenericType(), type.variables());
            try {
                boolean skippable = field.isAnnotationPresent(Skippable.class);
                fields.add(new RecordShape.Field(
                        key, name, skippable, label, shape(declared), ModuleAccess.getter(field)));
                fieldTags.add(fields.getLast().tag());
            } catch (CodecException e) {
                throw CodecException.inField(label, e);
            }
            facts.add(key + "." + name + ": " + declared.storedName());
        }
        return new RecordShape(key, raw.getSimpleName(), fields, constructor);
    }
}
