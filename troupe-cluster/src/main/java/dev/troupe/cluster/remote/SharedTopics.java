package dev.troupe.cluster.remote;

import dev.troupe.Topic;
import dev.troupe.core.spi.mail.LocalTopic;
import dev.troupe.core.spi.mail.Topics;
import dev.troupe.durable.codec.Codec;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** This node's ends of the cluster's topics. A topic that has no subscriber here, and that nobody refers to, is forgotten. */
public final class SharedTopics {
    private static final String KEY_PREFIX = "#";

    private final Exchange exchange;
    private final Topics topics;
    private final Map<Class<?>, Format> formats = new ConcurrentHashMap<>();

    SharedTopics(Exchange exchange, Topics topics) {
        this.exchange = exchange;
        this.topics = topics;
    }

    /** Returns the topic that has this name on every node. */
    public <T> Topic<T> get(String name, Class<T> messages) {
        Format format = formatOf(messages);
        return new SharedTopic<>(exchange, topics.get(name, messages), format);
    }

    /** Returns a topic's id within the lane to a node. */
    static String key(String name) {
        return KEY_PREFIX + name;
    }

    static boolean isKey(String key) {
        return key.startsWith(KEY_PREFIX);
    }

    LaneEndpoint.@Nullable Recipient find(String key) {
        LocalTopic<?> topic = topics.find(key.substring(KEY_PREFIX.length()));
        return topic == null ? null : new SharedTopic<>(exchange, topic, formatOf(topic.messages())).recipient();
    }

    void close() {
        topics.release();
    }

    private Format formatOf(Class<?> messages) {
        return formats.computeIfAbsent(messages, _ -> Format.of(Codec.forMessages(messages)));
    }
}
