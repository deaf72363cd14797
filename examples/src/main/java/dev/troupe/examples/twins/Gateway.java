package dev.troupe.examples.twins;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** The process that feeds readings to the twins. Its source can be replayed from an offset, as a Kafka topic can. */
public final class Gateway {
    static final int READINGS_EACH = 2;
    static final String FLUSHED = "flushed ";

    private static final int CHECKPOINTS = 20;

    private Gateway() {}

    /** Takes the store's file, the number of devices, and the offset to start at. */
    public static void main(String[] arguments) {
        int devices = Integer.parseInt(arguments[1]);
        int end = devices * READINGS_EACH;
        try (var system = ActorSystem.create("gateway");
                var sink = Durable.open(system, Store.sqlite(Path.of(arguments[0])))
                        .entities(Device.TYPE)
                        .sink()) {
            for (int offset = Integer.parseInt(arguments[2]); offset < end; offset++) {
                sink.send(device(offset % devices), "reading-" + offset, new Device.Reading(celsiusAt(offset)));
                if ((offset + 1) % Math.ceilDiv(end, CHECKPOINTS) == 0) {
                    sink.flush();
                    IO.println(FLUSHED + (offset + 1));
                }
            }
        }
    }

    static String device(int number) {
        return "device-" + number;
    }

    static int celsiusAt(int offset) {
        return new SplittableRandom(offset).nextInt(100);
    }
}
