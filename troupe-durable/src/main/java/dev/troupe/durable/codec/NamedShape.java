package dev.troupe.durable.codec;

import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;
import tools.jackson.core.sym.PropertyNameMatcher;

/**
 * A record, an enum or a sealed type: {@code {"Name": body}}, or {@code {"Name@2": body}} from version 2 on. A value is
 * written the same whichever of its types was declared, so a field can widen from a record to its sealed parent.
 *
 * <p>It exists before its forms do, since they may contain it. They are set once, before the codec is handed out.
 */
final class NamedShape implements Shape {
    /**
     * One thing that may be found in the input.
     *
     * @param upcaster of type {@code (Object)Object}, for an earlier form, which is only ever read
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared or changed
    record Form(
            Class<?> type,
            String name,
            String key,
            byte[] head,
            Shape body,
            @Nullable MethodHandle upcaster) {
        Form(Class<?> type, String key, Shape body, @Nullable MethodHandle upcaster) {
            this(type, StoredNames.of(type), key, Output.fragment(out -> out.named(key)), body, upcaster);
        }
    }

    private final String label;
    private final IdentityHashMap<Class<?>, Form> current = new IdentityHashMap<>();
    private Form[] forms = {};
    private PropertyNameMatcher keys = Cbor.matcher(List.of());

    NamedShape(String label) {
        this.label = label;
    }

    void define(List<Form> all) {
        forms = all.toArray(Form[]::new);
        keys = Cbor.matcher(all.stream().map(form -> form.key).toList());
        all.stream().filter(form -> form.upcaster == null).forEach(form -> current.put(form.type, form));
    }

    List<Form> forms() {
        return List.of(forms);
    }

    String nameOf(Object value) {
        return formOf(value).name;
    }

    /** Returns the body of a value's own form. */
    Shape bodyOf(Object value) {
        return formOf(value).body;
    }

    /** Returns the bodies of all versions that have a stored name. */
    List<Shape> bodiesOf(String name) {
        return Arrays.stream(forms)
                .filter(form -> form.name.equals(name))
                .map(Form::body)
                .toList();
    }

    @Override
    public List<Shape> parts() {
        return Arrays.stream(forms).map(Form::body).toList();
    }

    private Form formOf(Object value) {
        if (forms.length == 1 && forms[0].type == value.getClass()) {
            return forms[0];
        }
        Form form = current.get(value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass());
        if (form == null) {
            throw new CodecException(value.getClass().getName() + " is not a " + label);
        }
        return form;
    }

    @Override
    public void write(Output out, Object value) {
        Form form = formOf(value);
        out.limits().enter();
        out.raw(form.head);
        form.body.write(out, value);
        out.limits().leave();
    }

    @Override
    public Object read(Input in) {
        in.expect(JsonToken.START_OBJECT);
        in.limits().enter();
        int index = in.cbor().nextNameMatch(keys);
        if (index < 0) {
            throw unknownForm(in);
        }
        Form form = forms[index];
        in.cbor().nextToken();
        Object value = form.body.read(in);
        in.expectNext(JsonToken.END_OBJECT);
        in.limits().leave();
        if (form.upcaster == null) {
            return value;
        }
        in.countUserCode();
        return upcast(form.upcaster, value, form.key);
    }

    private CodecException unknownForm(Input in) {
        String key = in.key();
        String problem = "no type of " + label + " is stored as " + in.quotedKey();
        return current.values().stream().anyMatch(form -> StoredNames.isEarlierVersion(key, form.type))
                ? new CodecException(problem + ", which is an earlier version; add an @Upcaster for it")
                : NewerReleaseException.unknown(problem);
    }

    private static Object upcast(MethodHandle upcaster, Object old, String key) {
        Object value;
        try {
            value = (Object) upcaster.invokeExact(old);
        } catch (Throwable e) {
            throw CodecException.during("the upcaster of " + key + " threw", e);
        }
        if (value == null) {
            throw new CodecException("the upcaster of " + key + " returned null");
        }
        return value;
    }
}
