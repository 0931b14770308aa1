package io.github.zklock.actuate.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.List;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/**
 * One node, as a ZooKeeper browser would show it.
 *
 * @param at when it was read, by this instance's clock
 * @param data its data as UTF-8 text
 * @param children its children's names, sorted
 * @param leftOut a sentence for each thing that this answer lacks
 */
public record Znode(Instant at, String path, String data, Metadata stat, List<String> children, List<String> leftOut)
        implements OperationResponseBody {

    public static final int MAX_DATA_BYTES = 4096;

    /** ZooKeeper's {@link Stat}. The 64-bit ids are text, since they outgrow a JavaScript number. */
    public record Metadata(
            String czxid,
            Instant ctime,
            String mzxid,
            Instant mtime,
            String pzxid,
            int cversion,
            int dataVersion,
            int aclVersion,
            String ephemeralOwner,
            int dataLength,
            int numChildren) {

        static Metadata of(Stat stat) {
            return new Metadata(
                    hex(stat.getCzxid()),
                    Instant.ofEpochMilli(stat.getCtime()),
                    hex(stat.getMzxid()),
                    Instant.ofEpochMilli(stat.getMtime()),
                    hex(stat.getPzxid()),
                    stat.getCversion(),
                    stat.getVersion(),
                    stat.getAversion(),
                    hex(stat.getEphemeralOwner()),
                    stat.getDataLength(),
                    stat.getNumChildren());
        }
    }

    /** An id as ZooKeeper's own logs and shell print it. */
    static String hex(long id) {
        return "0x" + Long.toHexString(id);
    }

    static String text(byte @Nullable [] data) {
        return data == null ? "" : new String(data, 0, Math.min(data.length, MAX_DATA_BYTES), UTF_8);
    }
}
