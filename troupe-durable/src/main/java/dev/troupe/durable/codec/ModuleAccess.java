package dev.troupe.durable.codec;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;

/** Reaches into users' types, whatever their visibility. */
final class ModuleAccess {
    private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    private static final MethodType UNARY = MethodType.genericMethodType(1);

    private ModuleAccess() {}

    private interface Reflection<R> {
        R get() throws ReflectiveOperationException;
    }

    static Field field(Class<?> type, String name) {
        return reflect(() -> type.getDeclaredField(name));
    }

    /** Reads the field, not the accessor: {@code equals} compares fields, and an accessor can be overridden. */
    static MethodHandle getter(Field field) {
        return reflect(() -> LOOKUP.unreflectGetter(open(field))).asType(UNARY);
    }

    static MethodHandle function(Method method) {
        return reflect(() -> LOOKUP.unreflect(open(method))).asType(UNARY);
    }

    /** Returns the canonical constructor, taking its arguments as one array. */
    static MethodHandle constructor(Class<?> record) {
        Class<?>[] types = Arrays.stream(record.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new);
        return reflect(() -> LOOKUP.unreflectConstructor(open(record.getDeclaredConstructor(types))))
                .asFixedArity()
                .asType(MethodType.genericMethodType(types.length))
                .asSpreader(Object[].class, types.length);
    }

    private static <M extends AccessibleObject & Member> M open(M member) {
        if (member.trySetAccessible()) {
            return member;
        }
        Class<?> type = member.getDeclaringClass();
        Module troupe = ModuleAccess.class.getModule();
        throw new CodecException(type.getName() + " is closed to Troupe; add \"opens " + type.getPackageName()
                + (troupe.isNamed() ? " to " + troupe.getName() : "") + ";\" to the module-info.java of "
                + type.getModule().getName());
    }

    private static <R> R reflect(Reflection<R> reflection) {
        try {
            return reflection.get();
        } catch (ReflectiveOperationException e) {
            throw CodecException.during("reflection failed", e);
        }
    }
}
