package io.github.zklock.shop;

import java.sql.SQLException;
import org.h2.tools.Server;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Lets other instances on this machine reach the first one's in-memory database. */
@Component
class SharedDatabase implements AutoCloseable {

    private final @Nullable Server server;

    SharedDatabase(ShopProperties properties) throws SQLException {
        server = properties.shareDatabase()
                ? Server.createTcpServer("-tcpPort", Integer.toString(properties.databasePort()))
                        .start()
                : null;
    }

    @Override
    public void close() {
        if (server != null) {
            server.stop();
        }
    }
}
