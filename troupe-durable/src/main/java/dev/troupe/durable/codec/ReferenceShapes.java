package dev.troupe.durable.codec;

import dev.troupe.Pid;
import dev.troupe.Reply;

/** Addresses and replies, which are byte strings that only the call's {@link References} understands. */
final class ReferenceShapes {
    private ReferenceShapes() {}

    record OfPid(Class<?> fieldType, PidType declared) implements Shape {
        @Override
        public void write(Output out, Object value) {
            Pid<?> pid = (Pid<?>) fieldType.cast(value);
            if (out.canonical()) {
                Scalars.writeString(out, pid.path());
            } else {
                out.bytes(out.references().writePid(pid, declared));
            }
        }

        @Override
        public Object read(Input in) {
            Pid<?> pid = in.references().readPid(in.bytes(), declared);
            if (!fieldType.isInstance(pid)) {
                throw new CodecException("the address is not a " + fieldType.getSimpleName());
            }
            return pid;
        }
    }

    record OfReply(Codec<Object> answers) implements Shape {
        @Override
        public void write(Output out, Object value) {
            if (out.canonical()) {
                out.nothing();
            } else {
                out.bytes(out.references().writeReply((Reply<?>) value, answers));
            }
        }

        @Override
        public Object read(Input in) {
            return in.references().readReply(in.bytes(), answers);
        }
    }
}
