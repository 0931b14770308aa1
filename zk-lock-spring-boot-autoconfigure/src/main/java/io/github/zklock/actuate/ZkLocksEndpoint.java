package io.github.zklock.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.zklock.ClusterMonitor;
import io.github.zklock.LockRequest;
import io.github.zklock.actuate.LocksReport.Caller;
import io.github.zklock.actuate.LocksReport.Queue;
import io.github.zklock.actuate.SideSession.Unanswered;
import io.github.zklock.election.ZkLeaderElection;
import io.github.zklock.engine.LockEngine;
import io.github.zklock.engine.format.QueueOrder;
import io.github.zklock.engine.format.Text;
import java.security.Principal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.common.PathUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;

/**
 * Who holds what. The dashboard's files are operations of this endpoint too, so whatever exposes and protects it does
 * the same for them. Optional parameters carry two annotations: Spring Boot 3.5 reads Spring's, and 4 JSpecify's.
 */
@WebEndpoint(id = ZkLocksEndpoint.ID, defaultAccess = Access.READ_ONLY)
public final class ZkLocksEndpoint implements AutoCloseable {

    static final String ID = "zklocks";

    static final String ACCESS_PROPERTY = "management.endpoint." + ID + ".access";

    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 1000;
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Logger log = LoggerFactory.getLogger(ZkLocksEndpoint.class);

    private final LockEngine engine;
    private final SideSession session;
    private final @Nullable ClusterMonitor monitor;
    private final List<String> roots;
    private final boolean releaseAllowed;

    ZkLocksEndpoint(LockEngine engine, @Nullable ClusterMonitor monitor, List<String> roots, boolean releaseAllowed) {
        this.engine = engine;
        this.session = new SideSession(engine, PATIENCE);
        this.monitor = monitor;
        this.roots = roots;
        this.releaseAllowed = releaseAllowed;
    }

    /** The keys that start with {@code prefix}, and the instances; up to {@code limit} entries in each list. */
    @ReadOperation
    public WebEndpointResponse<Object> locks(
            @org.springframework.lang.Nullable @Nullable String prefix,
            @org.springframework.lang.Nullable @Nullable Integer limit) {
        String start = Objects.requireNonNullElse(prefix, "");
        int most = Objects.requireNonNullElse(limit, DEFAULT_LIMIT);
        if (most < 1 || most > MAX_LIMIT) {
            return message(400, "limit is " + most + ", but must be from 1 to " + MAX_LIMIT + ".");
        }
        if (start.length() > LockRequest.MAX_KEY_LENGTH) {
            return message(400, "prefix is longer than a key can be: " + LockRequest.MAX_KEY_LENGTH + " characters.");
        }
        return new WebEndpointResponse<>(report(start, most));
    }

    /** The dashboard's files, and at {@code znode} the node at {@code path}. */
    @ReadOperation(produces = {"application/json", "text/html", "text/css", "text/javascript"})
    public WebEndpointResponse<Object> view(
            @Selector String view, @org.springframework.lang.Nullable @Nullable String path) {
        return switch (view) {
            case "dashboard" -> file("dashboard.html", "html");
            case "dashboard.css" -> file(view, "css");
            case "dashboard.js" -> file(view, "javascript");
            case "znode" -> znode(Objects.requireNonNullElse(path, engine.root()));
            default -> message(404, "There is no such view. Try dashboard or znode.");
        };
    }

    /** Deletes the lock node at {@code path}. Its holder learns of the loss, but is not stopped. */
    @DeleteOperation
    public WebEndpointResponse<Object> release(SecurityContext security, String path) {
        // Spring Boot's own filter takes other properties for a grant, and Cloud Foundry's mapping has none.
        if (!releaseAllowed) {
            return message(403, "Forced release is off. To allow it, set " + ACCESS_PROPERTY + "=unrestricted.");
        }
        if (!isLockNode(path)) {
            return message(
                    400, Text.quote(path) + " is no lock node. Give a holder's whole path, as this endpoint lists it.");
        }
        Principal principal = security.getPrincipal();
        String what = "lock " + Text.quote(ClusterReader.keyAt(parent(path))) + " by "
                + (principal == null ? "an anonymous operator" : Text.quote(principal.getName())) + ", node "
                + Text.quote(path);
        try {
            if (!session.visit().delete(path)) {
                return message(404, Text.quote(path) + " is gone already. Nothing was released.");
            }
        } catch (Unanswered e) {
            log.warn("Forced release of {} may or may not take effect. {}", what, Text.quote(e.toString()));
            return message(503, e.getMessage() + " Look again to see whether the node is gone.");
        }
        log.warn("Forced release of {}.", what);
        return message(200, "Deleted " + Text.quote(path) + ".");
    }

    @Override
    public void close() {
        session.close();
    }

    private LocksReport report(String prefix, int limit) {
        List<String> leftOut = new ArrayList<>();
        ClusterReader reader = new ClusterReader(session.visit(), engine.root(), leftOut);
        List<Caller> local = callers(prefix, limit, leftOut);
        List<Queue> leaders = List.of();
        List<Queue> keys = List.of();
        try {
            Map<Boolean, List<String>> byLeadership =
                    reader.usedKeyPaths(prefix, local.stream().map(Caller::key).toList()).stream()
                            .collect(Collectors.partitioningBy(ZkLocksEndpoint::isLeaderKey));
            leaders = reader.queues(reader.first(limit, byLeadership.getOrDefault(true, List.of()), "leaders"));
            keys = reader.queues(reader.first(limit, byLeadership.getOrDefault(false, List.of()), "keys in use"));
        } catch (Unanswered e) {
            leftOut.add("The cluster's keys are missing. " + e.getMessage());
        }
        return new LocksReport(
                Instant.now(),
                Connection.of(engine.status()),
                monitor == null ? null : monitor.self().name(),
                roots,
                releaseAllowed,
                monitor == null ? List.of() : reader.first(limit, monitor.instances(), "instances"),
                keys,
                leaders,
                local,
                leftOut);
    }

    private List<Caller> callers(String prefix, int limit, List<String> leftOut) {
        List<Caller> callers = engine.localClaims(prefix, limit + 1).stream()
                .map(claim -> new Caller(
                        claim.key(),
                        claim.kind().toString(),
                        claim.holding(),
                        claim.thread(),
                        claim.age().toMillis()))
                .toList();
        if (callers.size() <= limit) {
            return callers;
        }
        leftOut.add("Only " + limit + " of this instance's calls are shown.");
        return callers.subList(0, limit);
    }

    private WebEndpointResponse<Object> znode(String path) {
        if (!isValid(path) || roots.stream().noneMatch(root -> isWithin(root, path))) {
            return message(400, Text.quote(path) + " is no path under " + String.join(" or ", roots) + ".");
        }
        try {
            return new ClusterReader(session.visit(), engine.root(), new ArrayList<>())
                    .znode(path)
                    .map(znode -> json(200, znode))
                    .orElseGet(() -> message(404, "There is no node " + Text.quote(path) + "."));
        } catch (Unanswered e) {
            return message(503, String.valueOf(e.getMessage()));
        }
    }

    private boolean isLockNode(String path) {
        return isValid(path)
                && parent(parent(path)).equals(engine.root())
                && !QueueOrder.of(List.of(ZKPaths.getNodeFromPath(path))).isEmpty();
    }

    private static boolean isLeaderKey(String keyPath) {
        return ClusterReader.keyAt(keyPath).startsWith(ZkLeaderElection.KEY_PREFIX);
    }

    private static boolean isValid(String path) {
        try {
            PathUtils.validatePath(path);
            return true;
        } catch (IllegalArgumentException malformed) {
            return false;
        }
    }

    private static boolean isWithin(String root, String path) {
        return path.equals(root) || path.startsWith(root + "/");
    }

    private static String parent(String path) {
        return ZKPaths.getPathAndNode(path).getPath();
    }

    private static WebEndpointResponse<Object> file(String name, String textType) {
        return new WebEndpointResponse<>(
                new ClassPathResource(name, ZkLocksEndpoint.class), 200, new MimeType("text", textType, UTF_8));
    }

    private static WebEndpointResponse<Object> message(int status, String message) {
        return json(status, new Message(message));
    }

    /** The type is fixed, so that no {@code Accept} header can have users' text served as a page. */
    private static WebEndpointResponse<Object> json(int status, OperationResponseBody body) {
        return new WebEndpointResponse<>(body, status, MimeTypeUtils.APPLICATION_JSON);
    }

    record Message(String message) implements OperationResponseBody {}
}
