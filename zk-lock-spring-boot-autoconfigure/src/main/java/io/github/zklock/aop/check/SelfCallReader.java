package io.github.zklock.aop.check;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/** Reads from a class file, and those of its inner classes, the calls that the class makes on {@code this}. */
final class SelfCallReader {

    /** A method, as bytecode names it. */
    record Site(String owner, String name, String descriptor) {}

    /**
     * A call, a lambda or a method reference on {@code this}.
     *
     * @param inline whether it runs before the caller returns, which a lambda need not
     */
    record SelfCall(Site caller, Site callee, boolean inline) {}

    private static final Object THIS = new Object();

    /** These run a function that they are given at once, on the same thread. */
    private static final Set<String> INLINE_PACKAGES = Set.of(
            "java/util",
            "java/util/stream",
            "org/springframework/transaction/support",
            "org/springframework/jdbc/core");

    private final Class<?> type;
    private final String typeName;
    private final List<SelfCall> calls = new ArrayList<>();

    private SelfCallReader(Class<?> type) {
        this.type = type;
        this.typeName = Type.getInternalName(type);
    }

    static List<SelfCall> read(Class<?> type) {
        SelfCallReader reader = new SelfCallReader(type);
        reader.readClass(reader.typeName);
        return reader.calls;
    }

    private void readClass(String name) {
        // A generated class has no file, and a native image has none at all: its build has run this check.
        try (InputStream file = type.getResourceAsStream("/" + name + ".class")) {
            if (file != null) {
                new ClassReader(file).accept(new Members(name), ClassReader.SKIP_DEBUG | ClassReader.EXPAND_FRAMES);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the class file of " + name, e);
        }
    }

    private final class Members extends ClassVisitor {

        private final String owner;

        Members(String owner) {
            super(SpringAsmInfo.ASM_VERSION);
            this.owner = owner;
        }

        @Override
        public void visitInnerClass(String name, @Nullable String outer, @Nullable String simpleName, int access) {
            boolean direct = name.startsWith(owner + "$") && name.indexOf('$', owner.length() + 1) < 0;
            if (direct && (access & Opcodes.ACC_STATIC) == 0) {
                readClass(name);
            }
        }

        @Override
        public @Nullable MethodVisitor visitMethod(
                int access, String name, String descriptor, @Nullable String signature, String @Nullable [] thrown) {
            if ((access & (Opcodes.ACC_STATIC | Opcodes.ACC_BRIDGE)) != 0) {
                return null;
            }
            return new Body(new Site(owner, name, descriptor));
        }
    }

    private final class Body extends OperandStack {

        private final Site caller;

        Body(Site caller) {
            super(caller.owner().equals(typeName) ? THIS : UNMARKED);
            this.caller = caller;
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            Type field = Type.getType(descriptor);
            pop(opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC ? field.getSize() : 0);
            pop(opcode == Opcodes.GETFIELD || opcode == Opcodes.PUTFIELD ? 1 : 0);
            if (opcode == Opcodes.GETFIELD && name.startsWith("this$") && field.equals(Type.getType(type))) {
                push(THIS);
            } else if (opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC) {
                grow(field.getSize());
            }
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            for (Object argument : pop(argumentSlots(descriptor))) {
                if (argument instanceof SelfCall function && runsInline(owner) && calls.remove(function)) {
                    calls.add(new SelfCall(caller, function.callee(), true));
                }
            }
            if (opcode != Opcodes.INVOKESTATIC && pop(1).get(0) == THIS) {
                calls.add(new SelfCall(caller, new Site(owner, name, descriptor), true));
            }
            grow(Type.getReturnType(descriptor).getSize());
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... constants) {
            List<Object> captured = pop(argumentSlots(descriptor));
            if (bootstrap.getOwner().equals("java/lang/invoke/LambdaMetafactory")
                    && constants[1] instanceof Handle target
                    && target.getTag() != Opcodes.H_INVOKESTATIC
                    && captured.indexOf(THIS) == 0) {
                SelfCall function =
                        new SelfCall(caller, new Site(target.getOwner(), target.getName(), target.getDesc()), false);
                calls.add(function);
                push(function);
            } else {
                grow(Type.getReturnType(descriptor).getSize());
            }
        }
    }

    private static int argumentSlots(String descriptor) {
        return (Type.getArgumentsAndReturnSizes(descriptor) >> 2) - 1;
    }

    private static boolean runsInline(String owner) {
        return owner.equals("java/lang/Iterable")
                || INLINE_PACKAGES.contains(owner.substring(0, Math.max(0, owner.lastIndexOf('/'))));
    }
}
