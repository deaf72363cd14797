package dev.troupe.cluster.remote;

import dev.troupe.cluster.member.View;
import dev.troupe.cluster.wire.Packet;

/** Where a lane leads. */
sealed interface Destination {
    /** Returns the node to try, or {@link View#NOBODY}. */
    long owner(View view);

    /** Returns whether no node has it or is about to. */
    boolean isHopeless(View view);

    /** Completes a sentence that starts with a recipient's path. */
    String whyHopeless();

    Packet.Open open(int lane);

    /** One shard of a type of entities. */
    record Shard(String type, int number) implements Destination {
        @Override
        public long owner(View view) {
            return view.claim(type, number).owner();
        }

        @Override
        public boolean isHopeless(View view) {
            return owner(view) == View.NOBODY && view.hosts(type).isEmpty();
        }

        @Override
        public String whyHopeless() {
            return "cannot be started, since no node hosts the type " + type;
        }

        @Override
        public Packet.Open open(int lane) {
            return new Packet.Open(lane, type, number);
        }
    }

    /** The actors and topics of one incarnation. */
    record Node(long id) implements Destination {
        @Override
        public long owner(View view) {
            return view.members().containsKey(id) ? id : View.NOBODY;
        }

        @Override
        public boolean isHopeless(View view) {
            return owner(view) == View.NOBODY;
        }

        @Override
        public String whyHopeless() {
            return "was on node " + id + ", which has left the cluster";
        }

        @Override
        public Packet.Open open(int lane) {
            return new Packet.Open(lane, "", 0);
        }
    }
}
