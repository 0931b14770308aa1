package io.github.zklock.engine.key;

import io.github.zklock.engine.session.GroupCommit;
import io.github.zklock.engine.session.Session;
import io.github.zklock.engine.session.Unavailable;
import io.github.zklock.engine.wire.Reply;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.data.ACL;

/** Sends what the keys' machines ask for, and brings them the replies. */
final class KeySender {

    private final Session session;
    private final GroupCommit commit;
    private final Function<String, List<ACL>> acls;
    private final Supplier<byte[]> instanceData;

    KeySender(Session session, GroupCommit commit, Function<String, List<ACL>> acls, Supplier<byte[]> instanceData) {
        this.session = session;
        this.commit = commit;
        this.acls = acls;
        this.instanceData = instanceData;
    }

    void send(KeyRequest request, KeyQueue key) {
        KeyMachine machine = key.machine;
        if (request instanceof KeyRequest.Write write) {
            submit(write, key);
        } else if (request instanceof KeyRequest.ListChildren list) {
            session.list(machine.path, list.watch(), toKey(key, machine::listed));
        } else if (request instanceof KeyRequest.Watch watch) {
            watch.remove().forEach(name -> session.unwatch(machine.path + "/" + name));
            for (String name : watch.set()) {
                session.read(machine.path + "/" + name, true, toKey(key, reply -> machine.watchSet(name, reply)));
            }
        } else if (request instanceof KeyRequest.ReadOrigin read) {
            String path = machine.path + "/" + read.node().name;
            session.read(path, false, toKey(key, reply -> machine.originRead(read.node(), reply)));
        } else if (request instanceof KeyRequest.DeleteKey delete) {
            List<Op> ops = List.of(Op.delete(machine.path, delete.version()));
            session.write(ops, toKey(key, reply -> machine.keyDeleted(reply.code())));
        }
    }

    private void submit(KeyRequest.Write write, KeyQueue key) {
        KeyMachine machine = key.machine;
        OwnNode joining = write.joining();
        List<ACL> keyAcl = List.of();
        try {
            if (joining != null) {
                keyAcl = write.createsKey() ? acls.apply(machine.path) : keyAcl;
                joining.acl = acls.apply(machine.path + "/" + joining.stem);
            }
        } catch (RuntimeException | LinkageError e) {
            machine.notWritten(write);
            machine.refuseWaiters(Unavailable.aclProviderFailed(e));
            key.touch();
            return;
        }
        commit.submit(new KeyWrite(write, key, keyAcl, instanceData.get(), session));
    }

    private static <T> Consumer<Reply<T>> toKey(KeyQueue key, Consumer<Reply<T>> event) {
        return reply -> {
            event.accept(reply);
            key.touch();
        };
    }
}
