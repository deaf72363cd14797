package dev.troupe.core.spi.metrics;

/** What a {@link Meter} counts by: a type of entities, or else a class of actors. There is one object per name. */
public final class ActorType {
    final int index;

    /** What runners that have ended counted. Guarded by the meter. */
    long handledBefore;

    private final Meter meter;
    private final String name;

    ActorType(Meter meter, String name, int index) {
        this.meter = meter;
        this.name = name;
        this.index = index;
    }

    /** Returns the name of the entity type, or of the class. */
    public String name() {
        return name;
    }

    /** Returns how many messages such actors have handled while the meter was on. It is exact, and never falls. */
    public long handled() {
        return meter.handled(this);
    }

    /**
     * Returns the name that an actor's class goes by. All lambdas of one class share one, and a proxy has its target's.
     */
    public static String nameOf(Class<?> type) {
        return type.getName().replaceFirst("\\$\\$Lambda.*", "\\$Lambda").replaceFirst("\\$\\$.*", "");
    }

    @Override
    public String toString() {
        return name;
    }
}
