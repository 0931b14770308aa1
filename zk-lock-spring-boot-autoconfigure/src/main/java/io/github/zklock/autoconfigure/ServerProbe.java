package io.github.zklock.autoconfigure;

import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;

/**
 * Finds out whether the server is 3.6 or later by sending it a request of that version. Asking for the version would
 * need a command that operators often turn off.
 */
final class ServerProbe {

    private ServerProbe() {}

    /** Call it before the client starts. The result fails with the server's refusal, and waits out connection faults. */
    static CompletableFuture<Void> onConnect(CuratorFramework client) {
        CompletableFuture<Void> supported = new CompletableFuture<>();
        client.getConnectionStateListenable().addListener((ignored, state) -> {
            if (state.isConnected() && !supported.isDone()) {
                ask(client, supported);
            }
        });
        return supported;
    }

    private static void ask(CuratorFramework client, CompletableFuture<Void> supported) {
        try {
            client.getZookeeperClient()
                    .getZooKeeper()
                    .getEphemerals((result, context, paths) -> answered(Code.get(result), supported), null);
        } catch (Exception e) {
            supported.completeExceptionally(e);
        }
    }

    private static void answered(Code code, CompletableFuture<Void> supported) {
        switch (code) {
            case UNIMPLEMENTED, AUTHFAILED, SESSIONCLOSEDREQUIRESASLAUTH ->
                supported.completeExceptionally(KeeperException.create(code));
            case OK -> supported.complete(null);
            default -> {}
        }
    }
}
