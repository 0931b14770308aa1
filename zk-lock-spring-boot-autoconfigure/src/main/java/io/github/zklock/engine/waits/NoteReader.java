package io.github.zklock.engine.waits;

import io.github.zklock.engine.format.PostedNote;
import io.github.zklock.engine.format.WaitNote;
import io.github.zklock.engine.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;

/** Reads every instance's note, one reading at a time. */
public final class NoteReader implements Session.Listener {

    /** A reply of more than 1 MB would cost the locks their connection. */
    private static final int NOTES_PER_READ = 512 * 1024 / WaitNote.MAX_BYTES;

    private final Session session;
    private final String folder;
    private boolean underWay;

    public NoteReader(Session session, String folder) {
        this.session = session;
        this.folder = folder;
    }

    @Override
    public void ended(String reason) {
        underWay = false;
    }

    public boolean isFree() {
        return !underWay && session.isReady();
    }

    /** Gives {@code then} the notes that could be read. */
    public void read(Consumer<List<PostedNote>> then) {
        underWay = true;
        session.list(folder, false, reply -> {
            List<String> names =
                    reply.isOk() ? reply.get().children().stream().sorted().toList() : List.of();
            readRest(names, new ArrayList<>(), then);
        });
    }

    private void readRest(List<String> names, List<PostedNote> notes, Consumer<List<PostedNote>> then) {
        if (names.isEmpty() || !session.isReady()) {
            underWay = false;
            then.accept(notes);
            return;
        }
        List<String> batch = names.subList(0, Math.min(NOTES_PER_READ, names.size()));
        session.readAll(
                batch.stream().map(name -> Op.getData(folder + "/" + name)).toList(), reply -> {
                    for (int i = 0; reply.isOk() && i < batch.size(); i++) {
                        if (reply.get().get(i) instanceof OpResult.GetDataResult node) {
                            notes.add(PostedNote.of(batch.get(i), node.getData(), node.getStat()));
                        }
                    }
                    readRest(names.subList(batch.size(), names.size()), notes, then);
                });
    }
}
