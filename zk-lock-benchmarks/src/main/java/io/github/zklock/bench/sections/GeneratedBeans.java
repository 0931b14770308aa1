package io.github.zklock.bench.sections;

import static org.springframework.asm.Opcodes.ACC_PUBLIC;
import static org.springframework.asm.Opcodes.ALOAD;
import static org.springframework.asm.Opcodes.INVOKESPECIAL;
import static org.springframework.asm.Opcodes.RETURN;
import static org.springframework.asm.Opcodes.V17;

import io.github.zklock.ZkLock;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.asm.AnnotationVisitor;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Type;
import org.springframework.util.FileSystemUtils;

/** The class files of a large application. Each bean has a class of its own, or Spring's caches would do the work. */
final class GeneratedBeans implements AutoCloseable {

    static final int BEANS = 5000;
    static final int METHODS_PER_BEAN = 5;

    private final Path folder = Files.createTempDirectory("zk-lock-beans");

    /** Writes the classes, of whose methods the first {@code locked} carry {@code @ZkLock}. */
    GeneratedBeans(int locked) throws IOException {
        List<String> names = classNames();
        for (int bean = 0; bean < BEANS; bean++) {
            String name = names.get(bean);
            Files.write(folder.resolve(name + ".class"), classFile(name, locked - bean * METHODS_PER_BEAN));
        }
    }

    static List<String> classNames() {
        return IntStream.range(0, BEANS).mapToObj(bean -> "Bean" + bean).toList();
    }

    /** A loader that has not seen the classes yet. */
    URLClassLoader newLoader() throws IOException {
        return new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader());
    }

    @Override
    public void close() throws IOException {
        FileSystemUtils.deleteRecursively(folder);
    }

    private static byte[] classFile(String name, int locked) {
        ClassWriter type = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", null);
        MethodVisitor constructor = type.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        constructor.visitVarInsn(ALOAD, 0);
        constructor.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        end(constructor);
        for (int index = 0; index < METHODS_PER_BEAN; index++) {
            MethodVisitor method = type.visitMethod(ACC_PUBLIC, "work" + index, "(J)V", null, null);
            method.visitParameter("id", 0);
            if (index < locked) {
                AnnotationVisitor lock = method.visitAnnotation(Type.getDescriptor(ZkLock.class), true);
                lock.visit("key", name + "-" + index + "-#<id>");
                lock.visitEnd();
            }
            end(method);
        }
        return type.toByteArray();
    }

    private static void end(MethodVisitor method) {
        method.visitInsn(RETURN);
        method.visitMaxs(0, 0);
    }
}
