package dev.troupe.inspector.web;

import java.io.StringWriter;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** Writes a view as JSON. A view holds only the few types here, so no user's object can reach the page by mistake. */
final class ViewJson {
    private static final JsonFactory FACTORY = new JsonFactory();

    private ViewJson() {}

    static String of(Record view) {
        var text = new StringWriter();
        try (JsonGenerator out = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
            write(view, out);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
        return text.toString();
    }

    private static void write(@Nullable Object value, JsonGenerator out) throws ReflectiveOperationException {
        switch (value) {
            case null -> out.writeNull();
            case String text -> out.writeString(text);
            case Enum<?> constant -> out.writeString(constant.name());
            case Boolean flag -> out.writeBoolean(flag);
            case Double real -> out.writeNumber(real);
            case Number whole -> out.writeNumber(whole.longValue());
            case Collection<?> items -> {
                out.writeStartArray();
                for (Object item : items) {
                    write(item, out);
                }
                out.writeEndArray();
            }
            case Map<?, ?> map -> {
                out.writeStartObject();
                for (Map.Entry<?, ?> entry : map.entrySet()) {
                    write(entry.getValue(), out.writeName(entry.getKey().toString()));
                }
                out.writeEndObject();
            }
            case Record row
            when row.getClass().getPackageName().startsWith("dev.troupe.inspector.") -> {
                out.writeStartObject();
                for (RecordComponent component : row.getClass().getRecordComponents()) {
                    Method accessor = component.getAccessor();
                    accessor.setAccessible(true);
                    write(accessor.invoke(row), out.writeName(component.getName()));
                }
                out.writeEndObject();
            }
            default -> throw new IllegalArgumentException("A view holds a " + value.getClass());
        }
    }
}
