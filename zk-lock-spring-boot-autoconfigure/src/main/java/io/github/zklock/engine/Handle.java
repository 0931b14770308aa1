package io.github.zklock.engine;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.jute.InputArchive;
import org.apache.jute.OutputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.AsyncCallback.MultiCallback;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.MultiOperationRecord;
import org.apache.zookeeper.MultiResponse;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetChildren2Request;
import org.apache.zookeeper.proto.GetChildren2Response;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A ZooKeeper client that can hand over a reply on the thread that reads the socket. The usual way, through the event
 * thread, wakes one more thread for each reply, which costs a lone caller an eighth of its speed.
 */
final class Handle extends ZooKeeper {

    private static final Logger log = LoggerFactory.getLogger(Handle.class);

    private static final List<OpResult> DELETED = List.of(new OpResult.DeleteResult());

    interface Callback<T> {

        /** Must not block: the client reads and sends nothing meanwhile. */
        void replied(int code, @Nullable T value);
    }

    /** @param isDue whether the reply may pass all that the event thread has yet to deliver */
    record Recipient<T>(BooleanSupplier isDue, Callback<T> callback) {}

    private record Transaction(Recipient<List<OpResult>> recipient) {}

    private final String chroot;
    private final Runnable beforeClose;

    Handle(
            String servers,
            int sessionTimeout,
            Watcher watcher,
            boolean canBeReadOnly,
            HostProvider hosts,
            ZKClientConfig config,
            Runnable beforeClose)
            throws IOException {
        super(servers, sessionTimeout, watcher, canBeReadOnly, hosts, config);
        this.chroot = chrootOf(servers);
        this.beforeClose = beforeClose;
    }

    static String chrootOf(String connectString) {
        return Objects.requireNonNullElse(new ConnectStringParser(connectString).getChrootPath(), "");
    }

    /** A refused transaction has the code {@code OK} here, and its errors among the results. */
    void commit(List<Op> ops, Recipient<List<OpResult>> recipient) {
        if (ops.size() == 1
                && ops.get(0) instanceof Op.Delete
                && ops.get(0).toRequestRecord() instanceof DeleteRequest request) {
            // A lone release is half of a lone caller's cost, and a plain delete is cheaper for the server.
            request.setPath(chroot + request.getPath());
            send(OpCode.delete, request, null, () -> DELETED, recipient);
        } else {
            MultiCallback ifInvalid = (code, path, context, results) -> onEventThread(recipient, code, results);
            multi(ops, ifInvalid, new Transaction(recipient));
        }
    }

    /** Lists any node but the root. */
    void list(String path, Recipient<Session.Listing> recipient) {
        GetChildren2Response response = new GetChildren2Response();
        send(
                OpCode.getChildren2,
                new GetChildren2Request(chroot + path, false),
                response,
                () -> new Session.Listing(response.getChildren(), response.getStat()),
                recipient);
    }

    @Override
    public synchronized void close() throws InterruptedException {
        beforeClose.run();
        super.close();
    }

    /** By here the client has checked the operations and put them below the chroot. */
    @Override
    protected void multiInternal(MultiOperationRecord request, MultiCallback callback, @Nullable Object context) {
        if (context instanceof Transaction transaction) {
            MultiResponse response = new MultiResponse();
            send(OpCode.multi, request, response, response::getResultList, transaction.recipient());
        } else {
            super.multiInternal(request, callback, context);
        }
    }

    /** The client ends each request in one of two ways: it sets an error in the header, or has the body read. */
    private <T> void send(int type, Record request, @Nullable Record response, Supplier<T> value, Recipient<T> to) {
        ReplyHeader header = new ReplyHeader() {
            @Override
            public void setErr(int code) {
                super.setErr(code);
                if (code != Code.OK.intValue()) {
                    // The client may hold its own locks here, which a sender takes under ours.
                    onEventThread(to, code, null);
                }
            }
        };
        Record body = new Record() {
            @Override
            public void serialize(OutputArchive out, String tag) {
                throw new UnsupportedOperationException("A reply is only read");
            }

            @Override
            public void deserialize(InputArchive in, String tag) throws IOException {
                try {
                    if (response != null) {
                        response.deserialize(in, tag);
                    }
                } catch (IOException | RuntimeException garbled) {
                    header.setErr(Code.CONNECTIONLOSS.intValue());
                    throw garbled;
                }
                deliver(to, value.get());
            }
        };
        cnxn.queuePacket(new RequestHeader(0, type), header, request, body, null, null, null, null, null);
    }

    private <T> void deliver(Recipient<T> to, T value) {
        if (!to.isDue().getAsBoolean()) {
            onEventThread(to, Code.OK.intValue(), value);
            return;
        }
        try {
            to.callback().replied(Code.OK.intValue(), value);
        } catch (RuntimeException e) {
            log.error("Could not act on a reply from ZooKeeper", e);
        }
    }

    /** The client answers an empty transaction itself, behind the events and replies that it has queued. */
    private <T> void onEventThread(Recipient<T> to, int code, @Nullable T value) {
        multi(List.of(), (ok, path, context, none) -> to.callback().replied(code, value), null);
    }
}
