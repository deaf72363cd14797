package dev.troupe.durable.reference;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;

/** An address at which no actor is. */
public class DeadTarget extends Target<Object> {
    private final MailContext mailContext;
    private final String path;

    /** Creates the address. */
    public DeadTarget(MailContext mailContext, String path) {
        this.mailContext = mailContext;
        this.path = path;
    }

    @Override
    public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
        envelope.discard(this, DeadLetter.Reason.STOPPED, null);
        return false;
    }

    @Override
    public void stop(boolean afterMail, Watcher watcher) {
        watcher.stopped(null);
    }

    @Override
    public Runnable watch(Watcher watcher) {
        watcher.stopped(null);
        return () -> {};
    }

    @Override
    public int backlog() {
        return 0;
    }

    @Override
    public boolean isClosed() {
        return true;
    }

    @Override
    public MailContext mailContext() {
        return mailContext;
    }

    @Override
    public String path() {
        return path;
    }
}
