package io.github.zklock.engine.wire;

class SessionClientTest extends ZooKeeperWireTest {

    @Override
    ZooKeeperWire.ClientFactory clients() {
        return SessionClient::new;
    }
}
