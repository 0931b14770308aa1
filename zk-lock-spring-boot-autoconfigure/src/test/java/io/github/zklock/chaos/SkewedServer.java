package io.github.zklock.chaos;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.zookeeper.common.PathUtils;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * A ZooKeeper server whose wall clock is ahead by its number times {@link #STEP}. The server reads that clock in one
 * class, which is changed as it loads. With libfaketime every timed wait of a JVM can return at once.
 */
public final class SkewedServer {

    static final Duration STEP = Duration.ofSeconds(3);

    private static long ahead;

    private SkewedServer() {}

    public static void main(String[] args) throws IOException, IllegalAccessException {
        ahead = STEP.toMillis()
                * Long.parseLong(Files.readString(Path.of(args[0]).resolveSibling("myid")));
        ClassWriter skewed = new ClassWriter(0);
        new ClassReader("org.apache.zookeeper.common.Time").accept(new ClockSwap(skewed), 0);
        MethodHandles.privateLookupIn(PathUtils.class, MethodHandles.lookup()).defineClass(skewed.toByteArray());
        QuorumPeerMain.main(args);
    }

    public static long currentTimeMillis() {
        return System.currentTimeMillis() + ahead;
    }

    private static final class ClockSwap extends ClassVisitor {

        ClockSwap(ClassVisitor next) {
            super(SpringAsmInfo.ASM_VERSION, next);
        }

        @Override
        public MethodVisitor visitMethod(int access, String method, String type, String signature, String[] thrown) {
            return new MethodVisitor(api, super.visitMethod(access, method, type, signature, thrown)) {
                @Override
                public void visitMethodInsn(
                        int code, String owner, String name, String descriptor, boolean onInterface) {
                    String called = name.equals("currentTimeMillis") ? Type.getInternalName(SkewedServer.class) : owner;
                    super.visitMethodInsn(code, called, name, descriptor, onInterface);
                }
            };
        }
    }
}
