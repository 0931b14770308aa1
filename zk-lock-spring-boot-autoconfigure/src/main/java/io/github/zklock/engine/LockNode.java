package io.github.zklock.engine;

import io.github.zklock.LockKind;
import io.github.zklock.LockMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A place in a key's queue, read from a node's name, and the policy for who may go next. Names are a stored format.
 *
 * @param name the node's name
 * @param sequence its number, which orders the queue
 * @param kind how it holds the key; {@code null} for a kind that we do not know, which excludes everybody
 */
public record LockNode(String name, long sequence, @Nullable LockKind kind) {

    /** ZooKeeper's counter stops ordering nodes at 2^31 - 1, so a key starts afresh well before. */
    private static final long LAST_USABLE_SEQUENCE = (1L << 31) - (1L << 20);

    /** A token has this many bits for the grants under one node. */
    private static final int GRANT_BITS = 10;

    static final int MAX_GRANTS = 1 << GRANT_BITS;

    private static final int DIGITS = 10;
    private static final LockKind READ = new LockKind(LockMode.READ, 1);
    private static final LockKind WRITE = new LockKind(LockMode.WRITE, 1);
    private static final Pattern PERMIT = Pattern.compile("-permit([1-9][0-9]{0,9})-lock-$");

    /** The lock nodes among a key's children, first in line first. */
    public static List<LockNode> queue(List<String> children) {
        List<LockNode> queue = new ArrayList<>(children.size());
        for (String child : children) {
            LockNode node = parse(child);
            if (node != null) {
                queue.add(node);
            }
        }
        queue.sort(Comparator.comparingLong(LockNode::sequence));
        return queue;
    }

    /** The fencing token of a node's grant, which counts from 0. */
    public static long token(long creationZxid, int grant) {
        return (creationZxid << GRANT_BITS) | grant;
    }

    /** How many nodes at the front of {@code queue} hold the key. */
    public static int holders(List<LockNode> queue) {
        int capacity = Integer.MAX_VALUE;
        for (int i = 0; i < queue.size(); i++) {
            capacity = Math.min(capacity, queue.get(i).capacity());
            if (i >= capacity || (i > 0 && !queue.get(i).sharesWith(queue.get(0)))) {
                return i;
            }
        }
        return queue.size();
    }

    /**
     * The nearest node that must leave before the waiter at {@code index} can go; {@code null} when it waits for a
     * permit, which any holder may free.
     */
    static @Nullable LockNode blocker(List<LockNode> queue, int index) {
        for (int i = index - 1; i >= 0; i--) {
            if (!queue.get(index).sharesWith(queue.get(i))) {
                return queue.get(i);
            }
        }
        return null;
    }

    /** Whether holders of two kinds can be in at once, permits allowing. */
    static boolean share(LockKind a, LockKind b) {
        return !a.isExclusive() && !b.isExclusive() && a.mode() == b.mode();
    }

    /** What stands before the sequence number in the name of a node of this kind. */
    static String marker(LockKind kind) {
        return switch (kind.mode()) {
            case READ -> "__READ__";
            case WRITE -> "__WRIT__";
            // Ending in "lock-" lets Curator's mutex sort a permit, and so wait for it.
            case EXCLUSIVE -> kind.permits() == 1 ? "lock-" : "permit" + kind.permits() + "-lock-";
        };
    }

    /** Whether a node's name ends in a number that no longer orders the queue. */
    static boolean isExhausted(String sequence) {
        long number = Long.parseLong(sequence);
        return number < 0 || number > LAST_USABLE_SEQUENCE;
    }

    /** The name of one of our own nodes, without its number. */
    static String stemOf(String name) {
        String stem = name.substring(0, name.length() - DIGITS);
        return stem.endsWith("--") || stem.endsWith("_-") ? stem.substring(0, stem.length() - 1) : stem;
    }

    private boolean sharesWith(LockNode other) {
        return kind != null && other.kind != null && share(kind, other.kind);
    }

    private int capacity() {
        return kind == null ? 1 : kind.mode() == LockMode.READ ? Integer.MAX_VALUE : kind.permits();
    }

    private static @Nullable LockNode parse(String name) {
        int start = name.length() - DIGITS;
        if (start < 0) {
            return null;
        }
        long sequence = 0;
        for (int i = start; i < name.length(); i++) {
            char digit = name.charAt(i);
            if (digit < '0' || digit > '9') {
                return null;
            }
            sequence = sequence * 10 + (digit - '0');
        }
        return new LockNode(name, sequence, kindOf(name.substring(0, start)));
    }

    private static @Nullable LockKind kindOf(String stem) {
        if (stem.endsWith("__READ__")) {
            return READ;
        }
        if (stem.endsWith("__WRIT__")) {
            return WRITE;
        }
        if (stem.contains("-permit")) {
            Matcher permit = PERMIT.matcher(stem);
            long permits = permit.find() ? Long.parseLong(permit.group(1)) : Long.MAX_VALUE;
            return permits <= Integer.MAX_VALUE ? new LockKind(LockMode.EXCLUSIVE, (int) permits) : null;
        }
        return stem.endsWith("lock-") ? LockKind.EXCLUSIVE : null;
    }
}
