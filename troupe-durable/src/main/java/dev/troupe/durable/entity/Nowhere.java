package dev.troupe.durable.entity;

import dev.troupe.DeadLetter;
import dev.troupe.core.mail.Envelope;
import dev.troupe.core.mail.Post;
import dev.troupe.core.mail.Target;
import dev.troupe.core.mail.Turn;

/** An address at which no actor is. */
class Nowhere extends Target<Object> {
    private final Post post;
    private final String path;

    Nowhere(Post post, String path) {
        this.post = post;
        this.path = path;
    }

    @Override
    public boolean deliver(Envelope envelope, long maxWaitNanos, Turn turn) {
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
    public Post post() {
        return post;
    }

    @Override
    public String path() {
        return path;
    }
}
