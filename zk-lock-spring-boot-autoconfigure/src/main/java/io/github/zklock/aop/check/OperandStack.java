package io.github.zklock.aop.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ConstantDynamic;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;

/**
 * Follows marked references through a method's operand stack and local variables, in one pass, so that a subclass can
 * tell what a call is made on. Spring ships ASM without its analyzer. Needs expanded frames.
 */
abstract class OperandStack extends MethodVisitor {

    static final Object UNMARKED = new Object();

    /** What each instruction without an operand adds to the stack's depth. */
    private static final int[] GROWTH = new int[Opcodes.MONITOREXIT + 1];

    static {
        grows(1, Opcodes.ACONST_NULL, Opcodes.ICONST_M1, Opcodes.ICONST_0, Opcodes.ICONST_1, Opcodes.ICONST_2);
        grows(1, Opcodes.ICONST_3, Opcodes.ICONST_4, Opcodes.ICONST_5);
        grows(1, Opcodes.FCONST_0, Opcodes.FCONST_1, Opcodes.FCONST_2);
        grows(1, Opcodes.I2L, Opcodes.I2D, Opcodes.F2L, Opcodes.F2D);
        grows(2, Opcodes.LCONST_0, Opcodes.LCONST_1, Opcodes.DCONST_0, Opcodes.DCONST_1);
        grows(-1, Opcodes.IALOAD, Opcodes.FALOAD, Opcodes.AALOAD, Opcodes.BALOAD, Opcodes.CALOAD, Opcodes.SALOAD);
        grows(-1, Opcodes.IADD, Opcodes.ISUB, Opcodes.IMUL, Opcodes.IDIV, Opcodes.IREM);
        grows(-1, Opcodes.FADD, Opcodes.FSUB, Opcodes.FMUL, Opcodes.FDIV, Opcodes.FREM);
        grows(-1, Opcodes.ISHL, Opcodes.ISHR, Opcodes.IUSHR, Opcodes.LSHL, Opcodes.LSHR, Opcodes.LUSHR);
        grows(-1, Opcodes.IAND, Opcodes.IOR, Opcodes.IXOR, Opcodes.FCMPL, Opcodes.FCMPG);
        grows(-1, Opcodes.L2I, Opcodes.L2F, Opcodes.D2I, Opcodes.D2F);
        grows(-1, Opcodes.POP, Opcodes.MONITORENTER, Opcodes.MONITOREXIT);
        grows(-2, Opcodes.LADD, Opcodes.LSUB, Opcodes.LMUL, Opcodes.LDIV, Opcodes.LREM);
        grows(-2, Opcodes.DADD, Opcodes.DSUB, Opcodes.DMUL, Opcodes.DDIV, Opcodes.DREM);
        grows(-2, Opcodes.LAND, Opcodes.LOR, Opcodes.LXOR, Opcodes.POP2);
        grows(-3, Opcodes.IASTORE, Opcodes.FASTORE, Opcodes.AASTORE, Opcodes.BASTORE, Opcodes.CASTORE, Opcodes.SASTORE);
        grows(-3, Opcodes.LCMP, Opcodes.DCMPL, Opcodes.DCMPG);
        grows(-4, Opcodes.LASTORE, Opcodes.DASTORE);
    }

    /** One entry for each slot; a long or a double takes two. */
    private final List<Object> stack = new ArrayList<>();

    private final Map<Integer, Object> locals = new HashMap<>();
    private final Map<Label, List<Object>> atJumps = new HashMap<>();

    OperandStack(Object firstLocal) {
        super(SpringAsmInfo.ASM_VERSION);
        locals.put(0, firstLocal);
    }

    final void push(Object mark) {
        stack.add(mark);
    }

    /** Takes slots off the stack, and returns them with the deepest first. */
    final List<Object> pop(int slots) {
        List<Object> top = stack.subList(Math.max(0, stack.size() - slots), stack.size());
        List<Object> popped = new ArrayList<>(top);
        top.clear();
        while (popped.size() < slots) {
            popped.add(0, UNMARKED);
        }
        return popped;
    }

    final void grow(int slots) {
        if (slots < 0) {
            pop(-slots);
        }
        for (int i = 0; i < slots; i++) {
            push(UNMARKED);
        }
    }

    @Override
    public void visitInsn(int opcode) {
        if (opcode >= Opcodes.DUP && opcode <= Opcodes.DUP2_X2) {
            int copied = 1 + (opcode - Opcodes.DUP) / 3;
            int skipped = (opcode - Opcodes.DUP) % 3;
            List<Object> top = pop(skipped + copied);
            stack.addAll(top.subList(skipped, top.size()));
            stack.addAll(top);
        } else if (opcode == Opcodes.SWAP) {
            List<Object> top = pop(2);
            push(top.get(1));
            push(top.get(0));
        } else if ((opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) || opcode == Opcodes.ATHROW) {
            stack.clear();
        } else {
            grow(GROWTH[opcode]);
        }
    }

    @Override
    public void visitVarInsn(int opcode, int local) {
        switch (opcode) {
            case Opcodes.ALOAD -> push(locals.getOrDefault(local, UNMARKED));
            case Opcodes.ASTORE -> locals.put(local, pop(1).get(0));
            case Opcodes.ILOAD, Opcodes.FLOAD -> grow(1);
            case Opcodes.LLOAD, Opcodes.DLOAD -> grow(2);
            case Opcodes.LSTORE, Opcodes.DSTORE -> grow(-2);
            default -> grow(-1);
        }
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        grow(opcode == Opcodes.NEWARRAY ? 0 : 1);
    }

    @Override
    public void visitLdcInsn(Object value) {
        boolean wide = value instanceof Long
                || value instanceof Double
                || (value instanceof ConstantDynamic constant && constant.getSize() == 2);
        grow(wide ? 2 : 1);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
        if (opcode != Opcodes.CHECKCAST) {
            pop(opcode == Opcodes.NEW ? 0 : 1);
            grow(1);
        }
    }

    @Override
    public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
        grow(1 - dimensions);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        if (opcode != Opcodes.GOTO) {
            pop(opcode >= Opcodes.IF_ICMPEQ && opcode <= Opcodes.IF_ACMPNE ? 2 : 1);
        }
        jumpTo(target);
        if (opcode == Opcodes.GOTO) {
            stack.clear();
        }
    }

    @Override
    public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... targets) {
        visitLookupSwitchInsn(otherwise, new int[0], targets);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] targets) {
        pop(1);
        jumpTo(otherwise);
        for (Label target : targets) {
            jumpTo(target);
        }
        stack.clear();
    }

    @Override
    public void visitLabel(Label label) {
        merge(atJumps.getOrDefault(label, List.of()), stack);
    }

    @Override
    public void visitFrame(
            int type, int localCount, Object @Nullable [] localTypes, int count, Object @Nullable [] stackTypes) {
        int depth = count;
        for (int i = 0; stackTypes != null && i < count; i++) {
            depth += Opcodes.LONG.equals(stackTypes[i]) || Opcodes.DOUBLE.equals(stackTypes[i]) ? 1 : 0;
        }
        grow(depth - stack.size());
    }

    private void jumpTo(Label target) {
        merge(stack, atJumps.computeIfAbsent(target, unused -> new ArrayList<>()));
    }

    /** Where paths meet, a slot keeps the mark that it has on any of them. */
    private static void merge(List<Object> from, List<Object> into) {
        for (int i = 0; i < from.size(); i++) {
            if (i == into.size()) {
                into.add(from.get(i));
            } else if (into.get(i) == UNMARKED) {
                into.set(i, from.get(i));
            }
        }
    }

    private static void grows(int slots, int... opcodes) {
        for (int opcode : opcodes) {
            GROWTH[opcode] = slots;
        }
    }
}
