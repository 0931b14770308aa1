package io.github.zklock.chaos;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.github.zklock.LockKind;
import io.github.zklock.LockMode;
import io.github.zklock.chaos.Event.Call;
import io.github.zklock.chaos.Event.Hold;
import io.github.zklock.chaos.Event.Outcome;
import io.github.zklock.chaos.Event.Pause;
import io.github.zklock.chaos.Event.Write;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One process's history, in a memory-mapped file. An entry is added when something begins and updated in place, so what
 * was open at a {@code kill -9} is there too. Entries are in the order of their start.
 */
@SuppressWarnings("EnumOrdinal") // The same build writes and reads a journal.
final class Journal implements AutoCloseable {

    private enum Type {
        UNUSED,
        LIFE,
        HOLD,
        CALL,
        WRITE,
        PAUSE
    }

    // Offsets in an entry.
    private static final int TYPE = 0;
    private static final int OUTCOME = 1;
    private static final int MODE = 2;
    private static final int PERMITS = 3;
    private static final int SUBJECT = 4;
    private static final int VALUE = 8;
    private static final int START = 16;
    private static final int END = 24;
    private static final int ENTRY_BYTES = 32;

    private static final int ENTRIES_PER_BLOCK = 32 * 1024;
    private static final int BLOCK_BYTES = ENTRIES_PER_BLOCK * ENTRY_BYTES;

    private static final Type[] TYPES = Type.values();
    private static final Outcome[] OUTCOMES = Outcome.values();
    private static final LockMode[] MODES = LockMode.values();
    private static final Workload[] WORKLOADS = Workload.values();

    private final FileChannel file;
    private final Entry life;
    private ByteBuffer block;
    private long entries;

    Journal(Path path) throws IOException {
        file = FileChannel.open(path, CREATE_NEW, READ, WRITE);
        life = append(Type.LIFE, 0, 0, LockKind.EXCLUSIVE);
    }

    /** Adds a hold, which counts once {@link Entry#lastedUntil} has been called. */
    Entry hold(int key, LockKind kind, long token) {
        return append(Type.HOLD, key, token, kind);
    }

    Entry call(Workload workload, long limitNanos) {
        return append(Type.CALL, workload.ordinal(), limitNanos, LockKind.EXCLUSIVE);
    }

    Entry write(int row, long total) {
        return append(Type.WRITE, row, total, LockKind.EXCLUSIVE);
    }

    /** Notes that the process did not run from {@code since} until now. */
    void pause(long since) {
        append(Type.PAUSE, 0, since, LockKind.EXCLUSIVE);
    }

    void aliveAt(long time) {
        life.lastedUntil(time);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** The events of a journal that is no longer written to. Nothing but the current one is on the heap. */
    static Iterator<Event> read(Path path) {
        try (FileChannel file = FileChannel.open(path)) {
            ByteBuffer[] blocks = new ByteBuffer[Math.toIntExact(file.size() / BLOCK_BYTES)];
            for (int index = 0; index < blocks.length; index++) {
                blocks[index] = file.map(MapMode.READ_ONLY, (long) index * BLOCK_BYTES, BLOCK_BYTES);
            }
            String holder = path.getFileName().toString();
            Stream<Event> events = LongStream.range(1, (long) blocks.length * ENTRIES_PER_BLOCK)
                    .mapToObj(index -> slot(blocks[(int) (index / ENTRIES_PER_BLOCK)], index))
                    .takeWhile(slot -> TYPES[slot.get(TYPE)] != Type.UNUSED)
                    .map(slot -> decode(slot, holder, slot(blocks[0], 0).getLong(END)));
            return events.iterator();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Event decode(ByteBuffer slot, String holder, long lastAlive) {
        Outcome outcome = OUTCOMES[slot.get(OUTCOME)];
        int subject = slot.getInt(SUBJECT);
        long value = slot.getLong(VALUE);
        long start = slot.getLong(START);
        long end = slot.getLong(END);
        return switch (TYPES[slot.get(TYPE)]) {
            case HOLD ->
                new Hold(
                        holder,
                        Keys.name(subject),
                        new LockKind(MODES[slot.get(MODE)], slot.get(PERMITS)),
                        value,
                        start,
                        end);
            case CALL -> new Call(WORKLOADS[subject], outcome, value, start, outcome == Outcome.OPEN ? lastAlive : end);
            case WRITE -> new Write(subject, value, outcome);
            case PAUSE -> new Pause(value, start);
            case UNUSED, LIFE -> throw new IllegalStateException(holder + " is damaged.");
        };
    }

    private synchronized Entry append(Type type, int subject, long value, LockKind kind) {
        if (entries % ENTRIES_PER_BLOCK == 0) {
            // On a thread of its own: an interrupt of the mapping thread would close the file.
            block = CompletableFuture.supplyAsync(this::mapNextBlock).join();
        }
        long now = System.nanoTime();
        ByteBuffer slot = slot(block, entries++)
                .put(MODE, (byte) kind.mode().ordinal())
                .put(PERMITS, (byte) kind.permits())
                .putInt(SUBJECT, subject)
                .putLong(VALUE, value)
                .putLong(START, now)
                .putLong(END, now - 1);
        // The type goes last, so a kill leaves a whole entry or none.
        VarHandle.storeStoreFence();
        slot.put(TYPE, (byte) type.ordinal());
        return new Entry(slot);
    }

    private ByteBuffer mapNextBlock() {
        try {
            return file.map(MapMode.READ_WRITE, file.size(), BLOCK_BYTES);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ByteBuffer slot(ByteBuffer block, long index) {
        return block.slice((int) (index % ENTRIES_PER_BLOCK) * ENTRY_BYTES, ENTRY_BYTES)
                .order(ByteOrder.nativeOrder());
    }

    /** An entry that can still change. */
    static final class Entry {

        private final ByteBuffer slot;

        private Entry(ByteBuffer slot) {
            this.slot = slot;
        }

        long start() {
            return slot.getLong(START);
        }

        void lastedUntil(long time) {
            slot.putLong(END, Math.max(time, slot.getLong(END)));
        }

        /** Ends the entry now, unless it has ended. */
        synchronized void end(Outcome outcome) {
            if (OUTCOMES[slot.get(OUTCOME)] == Outcome.OPEN) {
                lastedUntil(System.nanoTime());
                VarHandle.storeStoreFence();
                slot.put(OUTCOME, (byte) outcome.ordinal());
            }
        }
    }
}
