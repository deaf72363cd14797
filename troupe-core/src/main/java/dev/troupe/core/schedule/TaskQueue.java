package dev.troupe.core.schedule;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A lock-free linked queue for any number of threads. It differs from the JDK's in two ways. Its ends are in separate
 * cache lines. And {@link #add} calls nothing once the task is in, so if the sender's stack overflows, it is not.
 */
final class TaskQueue {
    // I1: the tasks are those of the nodes behind `head`. A node that `head` has left links to itself.
    // I2: `tail` is only a hint: some node that is or was in the queue.
    private static final int HEAD = 32; // slots of 4 bytes: 128 bytes from the other end, and from any other object
    private static final int TAIL = 64;
    private static final VarHandle ENDS = MethodHandles.arrayElementVarHandle(Node[].class);

    private final Node[] ends = new Node[TAIL + HEAD];

    private static final class Node {
        private static final VarHandle NEXT = Handles.field(Node.class, "next", Node.class);

        private @Nullable Task task;
        private volatile @Nullable Node next;
        private int number; // one more than its predecessor's; set before it is linked

        Node(@Nullable Task task) {
            this.task = task;
        }
    }

    TaskQueue() {
        ends[HEAD] = ends[TAIL] = new Node(null);
    }

    @SuppressWarnings("ReferenceEquality")
    void add(Task task) {
        Node node = newNode(task);
        for (Node last = ends[TAIL]; ; ) {
            Node next = last.next;
            node.number = last.number + 1;
            if (next != null) {
                last = next == last ? head() : next;
            } else if (Node.NEXT.compareAndSet(last, (Node) null, node)) {
                ends[TAIL] = node;
                return;
            }
        }
    }

    /** A task that is dropped would leave its actor without a thread for good. */
    private static Node newNode(Task task) {
        while (true) {
            try {
                return new Node(task);
            } catch (OutOfMemoryError _) {
                MemoryReserve.awaitMemory();
            }
        }
    }

    @Nullable
    Task poll() {
        while (true) {
            Node head = head();
            Node first = head.next;
            if (first == null) {
                return null;
            } else if (!first.equals(head) && ENDS.compareAndSet(ends, HEAD, head, first)) {
                Task task = first.task;
                first.task = null;
                Node.NEXT.setRelease(head, head); // a dead node in the old generation would keep all later ones alive
                return task;
            }
        }
    }

    /** Returns true only if the queue was empty at some moment during the call. */
    boolean isEmpty() {
        return head().next == null;
    }

    /** Returns how many tasks have been taken. It wraps around. */
    int taken() {
        return head().number;
    }

    /** Returns about how many tasks there are. It may be below zero. */
    int estimateSize() {
        return ends[TAIL].number - head().number;
    }

    private Node head() {
        return (Node) ENDS.getVolatile(ends, HEAD);
    }
}
