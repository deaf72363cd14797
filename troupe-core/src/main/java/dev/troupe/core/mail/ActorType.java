package dev.troupe.core.mail;

/** What a {@link Meter} counts by: a type of entities, or else a class of actors. There is one object per name. */
public final class ActorType {
    final int index;

    /** What runners that have ended counted. Guarded by the post. */
    long handledBefore;

    private final MailContext mailContext;
    private final String name;

    ActorType(MailContext mailContext, String name, int index) {
        this.mailContext = mailContext;
        this.name = name;
        this.index = index;
    }

    /** Returns the name of the entity type, or of the class. */
    public String name() {
        return name;
    }

    /** Returns how many messages such actors have handled while the meter was on. It is exact, and never falls. */
    public long handled() {
        return mailContext.handled(this);
    }

    /** Returns the name that an actor's class goes by. All lambdas of one class share one, and a proxy has its target's. */
    public static String nameOf(Class<?> type) {
        return type.getName().replaceFirst("\\$\\$Lambda.*", "\\$Lambda").replaceFirst("\\$\\$.*", "");
    }

    @Override
    public String toString() {
        return name;
    }
}
