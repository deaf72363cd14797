package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetter;
import dev.troupe.Pid;
import dev.troupe.Reply;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the asks that a message record carries (G4): in its components, in nested records, and in collections and
 * optionals whose declared elements lead to a {@link Reply}. Each record class is analysed once, so a message whose
 * types rule out a reply costs one look-up.
 */
final class Replies {
    private static final int MAX_DEPTH = 8;

    /** Whether a value of a declared type can contain a reply, in rising order of certainty. */
    private enum Leads {
        NO,
        PERHAPS,
        YES
    }

    private static final class Component {
        private final Class<?> record;
        private final MethodHandle getter;
        private final boolean mayBeContainer;
        private boolean sampled; // these two are racy on purpose: a miss costs a look-up
        private @Nullable Class<?> withoutReplies;

        Component(Class<?> record, MethodHandle getter, boolean mayBeContainer) {
            this.record = record;
            this.getter = getter;
            this.mayBeContainer = mayBeContainer;
        }

        /** Remembers the class of the first value, since most components only ever have one, unless that pins a loader. */
        boolean rulesOut(Object value) {
            if (!sampled) {
                sampled = true;
                if (!mayBeContainer
                        && Objects.equals(value.getClass().getClassLoader(), record.getClassLoader())
                        && areRuledOutIn(value)) {
                    withoutReplies = value.getClass();
                }
            }
            return value.getClass() == withoutReplies;
        }
    }

    /** The components to read, and whether the module system hides one that is declared to lead to a reply. */
    @SuppressWarnings("ArrayRecordComponent") // never compared, and quicker to walk than a list
    private record Plan(Component[] components, boolean hidden) {}

    /** The types analysed so far. PERHAPS counts as NO inside a container, so those types are tracked apart. */
    private record Visited(Set<Type> here, Set<Type> inContainers) {
        Visited enterContainer() {
            return new Visited(inContainers, inContainers);
        }
    }

    private static final Plan NOTHING = new Plan(new Component[0], false);

    private static final ClassValue<Plan> PLANS = new ClassValue<>() {
        @Override
        protected Plan computeValue(Class<?> type) {
            return type == DeadLetter.class ? NOTHING : plan(type); // a report on a message does not take over its asks
        }
    };

    private Replies() {}

    /** Returns the open asks in a message, leaving out the one that the message was built for. */
    static List<Ask<?>> in(Object message, @Nullable Ask<?> own) {
        return message instanceof Record
                ? inRecord(message, own, List.of(), 0)
                : collect(message, false, own, List.of(), 0);
    }

    /** Returns whether no message of this one's class carries a reply. */
    @SuppressWarnings("ReferenceEquality") // a marker
    static boolean areRuledOutIn(Object message) {
        return message instanceof Record ? PLANS.get(message.getClass()) == NOTHING : !(message instanceof Ask);
    }

    private static List<Ask<?>> collect(
            @Nullable Object value, boolean mayBeContainer, @Nullable Ask<?> own, List<Ask<?>> found, int depth) {
        if (value instanceof Ask<?> ask) {
            if (ask.equals(own) || ask.isDone()) {
                return found;
            }
            List<Ask<?>> more = found.isEmpty() ? new ArrayList<>(1) : found;
            more.add(ask);
            return more;
        }
        List<Ask<?>> result = found;
        if (value instanceof Record && depth < MAX_DEPTH) {
            result = inRecord(value, own, found, depth);
        } else if (mayBeContainer && depth < MAX_DEPTH) {
            for (Object element : elements(value)) {
                result = collect(element, true, own, result, depth + 1);
            }
        }
        return result;
    }

    @SuppressWarnings("ReferenceEquality")
    private static List<Ask<?>> inRecord(Object record, @Nullable Ask<?> own, List<Ask<?>> found, int depth) {
        Plan plan = PLANS.get(record.getClass());
        if (plan.hidden && own == null) {
            throw hidden(record.getClass());
        }
        List<Ask<?>> result = found;
        for (Component component : plan.components) {
            Object value = read(component, record);
            if (value != null && value != own && !component.rulesOut(value)) {
                result = collect(value, component.mayBeContainer, own, result, depth + 1);
            }
        }
        return result;
    }

    private static Collection<?> elements(@Nullable Object container) {
        return switch (container) {
            case Collection<?> collection -> collection;
            case Map<?, ?> map -> map.values();
            case Optional<?> optional -> optional.stream().toList();
            case null, default -> List.of();
        };
    }

    private static @Nullable Object read(Component component, Object message) {
        try {
            return (Object) component.getter.invokeExact(message);
        } catch (Throwable e) {
            throw new IllegalArgumentException(
                    "An accessor of " + message.getClass().getName() + " failed", e);
        }
    }

    private static IllegalArgumentException hidden(Class<?> type) {
        return new IllegalArgumentException(
                type.getName() + " passes on a Reply, which Troupe must be able to read. Add \"opens "
                        + type.getPackageName() + " to dev.troupe;\" to " + type.getModule() + ".");
    }

    private static Plan plan(Class<?> type) {
        var components = new ArrayList<Component>();
        boolean hidden = false;
        for (var component : type.getRecordComponents()) {
            Leads leads = leads(component.getGenericType(), new Visited(new HashSet<>(), new HashSet<>()));
            if (leads == Leads.NO) {
                continue;
            }
            try {
                Method accessor = component.getAccessor();
                accessor.setAccessible(true);
                MethodHandle getter = MethodHandles.lookup().unreflect(accessor);
                components.add(new Component(type, getter.asType(MethodType.genericMethodType(1)), leads == Leads.YES));
            } catch (InaccessibleObjectException | IllegalAccessException e) {
                hidden |= leads == Leads.YES;
            }
        }
        return components.isEmpty() && !hidden ? NOTHING : new Plan(components.toArray(Component[]::new), hidden);
    }

    private static Leads leads(Type type, Visited visited) {
        if (!visited.here().add(type)) {
            return Leads.NO;
        }
        return switch (type) {
            case Class<?> c -> leadsFromClass(c, visited);
            case ParameterizedType p
            when p.getRawType() instanceof Class<?> raw && isContainer(raw) ->
                // Walking every List<Object> would make a tell as slow as its message is large.
                most(Arrays.stream(p.getActualTypeArguments()), visited.enterContainer()) == Leads.YES
                        ? Leads.YES
                        : Leads.NO;
            case ParameterizedType p -> leads(p.getRawType(), visited);
            case TypeVariable<?> variable -> most(Arrays.stream(variable.getBounds()), visited);
            case WildcardType wildcard -> most(Arrays.stream(wildcard.getUpperBounds()), visited);
            default -> Leads.NO;
        };
    }

    private static Leads leadsFromClass(Class<?> type, Visited visited) {
        if (Reply.class.isAssignableFrom(type)) {
            return Leads.YES;
        } else if (type.isRecord()) {
            return most(Arrays.stream(type.getRecordComponents()).map(RecordComponent::getGenericType), visited);
        } else if (type.isSealed()) {
            return most(Arrays.stream(type.getPermittedSubclasses()), visited);
        }
        boolean open = type.isInterface()
                && !Pid.class.isAssignableFrom(type)
                && !type.getName().startsWith("java.");
        return open || type == Object.class || type == Record.class ? Leads.PERHAPS : Leads.NO;
    }

    private static boolean isContainer(Class<?> type) {
        return Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type) || type == Optional.class;
    }

    private static Leads most(Stream<? extends Type> types, Visited visited) {
        return types.map(type -> leads(type, visited))
                .max(Comparator.naturalOrder())
                .orElse(Leads.NO);
    }
}
