package dev.troupe.durable.entity;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;

/** Reaches the private parts of this module's API classes, so that they need not be public for sibling modules. */
final class Insides {
    private Insides() {}

    static VarHandle field(Class<?> owner, String name, Class<?> type) {
        try {
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup()).findVarHandle(owner, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    static <T> T wrap(Class<T> face, Object inside) {
        try {
            return face.cast(MethodHandles.privateLookupIn(face, MethodHandles.lookup())
                    .findConstructor(face, MethodType.methodType(void.class, inside.getClass()))
                    .invoke(inside));
        } catch (Throwable e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
