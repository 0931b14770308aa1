package io.github.zklock.engine;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which idle keys have a node, and deletes those nodes later, in groups.
 *
 * <p>Deleting on release would cost the next caller a wrong guess, and some servers lose children of a node that is
 * deleted and made again around a snapshot. Whatever is forgotten here is a container, which the server reaps, though
 * only 10,000 a minute.
 */
final class Sweeper {

    static final int MAX_KEYS = 50_000;
    private static final int MAX_CHARS = 4 * 1024 * 1024;
    private static final int GROUP = 128;

    /** A key's node as our last write left it. Anybody's later use changes the version, and makes it theirs to sweep. */
    record IdleKey(String path, int version, long since) {}

    private final LinkedHashMap<String, IdleKey> idle = new LinkedHashMap<>();
    private final long sweepAfter;
    private long chars;
    private @Nullable Session sweepingOn;

    Sweeper(long sweepAfter) {
        this.sweepAfter = sweepAfter;
    }

    void remember(String path, int version, long now) {
        idle.put(path, new IdleKey(path, version, now));
        chars += path.length();
        // Sweeping keeps pace with new keys; this bound holds even when it cannot.
        while (idle.size() > 2 * MAX_KEYS || chars > 2 * MAX_CHARS) {
            take(idle.keySet().iterator().next());
        }
    }

    /** Forgets a key that is in use again, and returns what was known of it. */
    @Nullable
    IdleKey take(String path) {
        IdleKey key = idle.remove(path);
        if (key != null) {
            chars -= path.length();
        }
        return key;
    }

    boolean isFull() {
        return idle.size() > MAX_KEYS || chars > MAX_CHARS;
    }

    /** Its writes keep apart from the callers', which a key that somebody else has swept or used would fail. */
    void sweep(Session session, long now) {
        if (!session.isReady() || session.equals(sweepingOn)) {
            return;
        }
        boolean makeRoom = isFull();
        List<IdleKey> group = new ArrayList<>();
        int bytes = 0;
        for (Iterator<IdleKey> oldest = idle.values().iterator(); oldest.hasNext() && bytes < GroupCommit.MAX_BYTES; ) {
            IdleKey key = oldest.next();
            if (now - key.since() < sweepAfter && !isFull() && !(makeRoom && group.size() < GROUP)) {
                break;
            }
            oldest.remove();
            chars -= key.path().length();
            bytes += 3 * key.path().length() + 100;
            group.add(key);
        }
        delete(session, group);
    }

    private void delete(Session session, List<IdleKey> group) {
        sweepingOn = group.isEmpty() ? null : session;
        if (group.isEmpty()) {
            return;
        }
        session.write(
                group.stream().map(key -> Op.delete(key.path(), key.version())).toList(), reply -> {
                    if (reply.isOk() || reply.isLost() || group.size() == 1) {
                        sweepingOn = null;
                        sweep(session, System.nanoTime());
                    } else {
                        group.remove(Session.culprit(reply));
                        deleteUntouched(session, group);
                    }
                });
    }

    /** One culprit is rarely alone, and one read finds them all. */
    private void deleteUntouched(Session session, List<IdleKey> group) {
        session.readAll(group.stream().map(key -> Op.getData(key.path())).toList(), reply -> {
            List<IdleKey> untouched = new ArrayList<>();
            for (int i = 0; reply.isOk() && i < group.size(); i++) {
                if (reply.get().get(i) instanceof OpResult.GetDataResult node
                        && isUntouched(group.get(i), node.getStat())) {
                    untouched.add(group.get(i));
                }
            }
            delete(session, untouched);
        });
    }

    private static boolean isUntouched(IdleKey key, Stat stat) {
        return stat.getVersion() == key.version() && stat.getNumChildren() == 0;
    }
}
