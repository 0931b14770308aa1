package io.github.zklock.bench.servers;

import static org.awaitility.Awaitility.await;

import io.github.zklock.testbed.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.FileSystemUtils;

/** A {@code redis-server} process on loopback, with its data in a temporary folder. */
final class RedisServer implements AutoCloseable {

    private final int port = Loopback.freePort();
    private final Path folder = Files.createTempDirectory("zk-lock-redis");
    private final Process process;

    RedisServer(List<String> settings) throws IOException, MissingServerException {
        List<String> command =
                new ArrayList<>(List.of("redis-server", "--bind", Loopback.HOST, "--port", Integer.toString(port)));
        command.addAll(settings);
        try {
            process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            Files.delete(folder);
            throw new MissingServerException("redis-server is not on the PATH", e);
        }
    }

    /** Waits until the server listens, and returns its port. */
    int awaitPort() {
        await("redis-server to listen")
                .ignoreExceptions()
                .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
        return port;
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        FileSystemUtils.deleteRecursively(folder);
    }
}
