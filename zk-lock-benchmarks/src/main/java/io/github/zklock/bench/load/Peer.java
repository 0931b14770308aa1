package io.github.zklock.bench.load;

import io.github.zklock.bench.servers.Site;

/**
 * A way to lock that can be measured.
 *
 * @param id its name on the command line and in stored results; those of zk-lock begin with {@link #OURS}
 * @param title its name in the report
 * @param connector opens its clients
 */
public record Peer(String id, String title, Connector connector) {

    /** The peer that each row is about. */
    public static final String OURS = "ours";

    /** Curator's recipe for the row's kind of lock. */
    public static final String CURATOR = "curator";

    /** What the row's work costs with nothing around it, which is no lock for real use. */
    public static final String FLOOR = "floor";

    /** Whether {@code id} names another library's lock. */
    public static boolean isRival(String id) {
        return !id.startsWith(OURS) && !id.startsWith(FLOOR);
    }

    /** Opens a peer's clients. */
    public interface Connector {
        /** Opens the client with this number, counted from 0. */
        Client connect(Site site, int number) throws Exception;
    }
}
