package dev.troupe.durable.codec;

import dev.troupe.Pid;
import dev.troupe.Reply;

/**
 * Decides what a {@link Pid} or a {@link Reply} inside a value is, in a store or on the wire. It is called on the thread
 * that encodes or decodes, and never for null. What it throws becomes the cause of a {@link CodecException}. A call may
 * still fail after some of its references were written or read.
 */
public interface References {
    /** Refuses every reference. */
    References NONE = new References() {
        @Override
        public byte[] writePid(Pid<?> pid, PidType declared) {
            throw refused("Pid");
        }

        @Override
        public Pid<?> readPid(byte[] bytes, PidType declared) {
            throw refused("Pid");
        }

        @Override
        public byte[] writeReply(Reply<?> reply, Codec<Object> answers) {
            throw refused("Reply");
        }

        @Override
        public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
            throw refused("Reply");
        }

        private static CodecException refused(String kind) {
            return new CodecException("a " + kind + " is not allowed here");
        }
    };

    /** Returns the bytes that stand for an address. */
    byte[] writePid(Pid<?> pid, PidType declared);

    /** Returns the address that the bytes stand for. The codec checks it against the field's type. */
    Pid<?> readPid(byte[] bytes, PidType declared);

    /** Returns the bytes that stand for a reply, whose answers have the given codec. */
    byte[] writeReply(Reply<?> reply, Codec<Object> answers);

    /** Returns the reply that the bytes stand for. */
    Reply<?> readReply(byte[] bytes, Codec<Object> answers);
}
