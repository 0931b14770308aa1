package io.github.zklock.autoconfigure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/**
 * The directory of the embedded server on one port, which all instances that share that server share too.
 *
 * <p>The data stays while any of them lives. A server that came back empty would hand out keys that an instance still
 * holds under its old session.
 */
final class EmbeddedData implements AutoCloseable {

    private static final String USER = "user-";

    private final Path directory;

    /** Named after our process, so that one that was killed does not count. */
    private final Path entry;

    /** Enters this instance as a user. Port 0 is shared with nobody. */
    EmbeddedData(int port) throws IOException {
        String name = "zk-lock-embedded-" + System.getProperty("user.name").replaceAll("\\W", "_") + "-" + port;
        directory = port == 0
                ? Files.createTempDirectory(name + "-")
                : Files.createDirectories(Path.of(System.getProperty("java.io.tmpdir"), name));
        entry = Files.createTempFile(directory, USER + ProcessHandle.current().pid() + "-", "");
        if (!Files.getOwner(directory, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(entry))) {
            Files.delete(entry);
            throw new IOException(directory + " belongs to another user. Remove it, or change zk.embedded.port.");
        }
    }

    Path directory() {
        return directory;
    }

    /** Where the server keeps its log. */
    Path log() {
        return directory.resolve("log");
    }

    /** Whether another instance that is still running has entered itself. */
    boolean isShared() throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(other -> !other.equals(entry))
                    .map(other -> other.getFileName().toString())
                    .filter(other -> other.matches(USER + "\\d{1,18}-.*"))
                    .anyMatch(other -> ProcessHandle.of(Long.parseLong(other.split("-", -1)[1]))
                            .isPresent());
        }
    }

    /** Only for the instance that has the port, so that no server is writing. */
    void clearUnlessShared() throws IOException {
        if (!isShared()) {
            FileSystemUtils.deleteRecursively(log());
        }
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(entry);
        // It fails, as it should, while the directory has a log or another user.
        var unused = directory.toFile().delete();
    }
}
