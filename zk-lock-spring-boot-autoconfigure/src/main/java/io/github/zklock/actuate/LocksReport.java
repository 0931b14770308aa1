package io.github.zklock.actuate;

import io.github.zklock.Instance;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/**
 * The {@code zklocks} endpoint's answer.
 *
 * @param at when it was made, by this instance's clock
 * @param self this instance's name among {@code instances}
 * @param roots the paths below which nodes can be browsed
 * @param releaseAllowed whether the operator has granted write access
 * @param keys the keys that are held anywhere in the cluster, sorted
 * @param leaders the same for the keys of leader elections
 * @param local this instance's own holders and waiters
 * @param leftOut a sentence for each thing that this answer lacks
 */
record LocksReport(
        Instant at,
        Connection connection,
        @Nullable String self,
        List<String> roots,
        boolean releaseAllowed,
        List<Instance> instances,
        List<Queue> keys,
        List<Queue> leaders,
        List<Caller> local,
        List<String> leftOut)
        implements OperationResponseBody {

    /**
     * The nodes of one key.
     *
     * @param length how many there are, shown or not
     */
    record Queue(String key, String path, int length, List<Place> holders, List<Place> waiters) {}

    /**
     * One node in a queue. An instance's threads share it.
     *
     * @param since when it joined the queue, by the server's clock
     * @param token the lowest fencing token that it grants
     */
    record Place(String path, String kind, Instance owner, String session, Instant since, String token) {}

    /**
     * One call of this instance.
     *
     * @param thread absent for an asynchronous call
     */
    record Caller(
            String key,
            String kind,
            boolean holding,
            @Nullable String thread,
            long ageMillis) {}
}
