package dev.troupe.durable.codec;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lists the instructions of the user's code that runs while a value is read: upcasters and constructors. Correcting one
 * changes what stored events mean, and nothing in the declared types shows that.
 *
 * <p>A listing follows calls within the class, lambdas included. It leaves out line numbers and the names of classes, so
 * that moving a type changes nothing. It is empty for a class whose class file cannot be found or parsed.
 */
final class Bytecode {
    private final ClassModel owner;
    private final Set<String> followed = new HashSet<>();
    private final List<String> lines = new ArrayList<>();

    private Bytecode(ClassModel owner) {
        this.owner = owner;
    }

    static List<String> of(Method method) {
        return list(
                method.getDeclaringClass(),
                method.getName(),
                MethodType.methodType(method.getReturnType(), method.getParameterTypes()));
    }

    /** Returns nothing for a canonical constructor that only assigns its fields. */
    static List<String> ofConstructor(Class<?> record) {
        List<Class<?>> parameters = Arrays.stream(record.getRecordComponents())
                .<Class<?>>map(RecordComponent::getType)
                .toList();
        List<String> lines = list(record, ConstantDescs.INIT_NAME, MethodType.methodType(void.class, parameters));
        return lines.size() == 3 + 3 * parameters.size() ? List.of() : lines; // super(), a store each, and return
    }

    private static List<String> list(Class<?> type, String name, MethodType signature) {
        try (InputStream file = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            if (file == null) {
                return List.of();
            }
            var listing = new Bytecode(ClassFile.of().parse(file.readAllBytes()));
            listing.follow(listing.owner.thisClass().asSymbol(), name, signature.toMethodDescriptorString());
            return listing.lines;
        } catch (IOException | IllegalArgumentException _) {
            return List.of();
        }
    }

    private void follow(ClassDesc declaredIn, String name, String descriptor) {
        if (!declaredIn.equals(owner.thisClass().asSymbol()) || !followed.add(name + descriptor)) {
            return;
        }
        for (MethodModel method : owner.methods()) {
            if (method.methodName().equalsString(name)
                    && method.methodType().equalsString(descriptor)
                    && method.code().orElse(null) instanceof CodeAttribute code) {
                for (CodeElement element : code) {
                    if (element instanceof Instruction instruction) {
                        Opcode opcode = instruction.opcode();
                        lines.add(opcode + " " + operand(instruction, code));
                    }
                }
            }
        }
    }

    private @Nullable Object operand(Instruction instruction, CodeAttribute code) {
        return switch (instruction) {
            case ConstantInstruction constant -> constant(constant.constantValue());
            case LoadInstruction load -> load.slot();
            case StoreInstruction store -> store.slot();
            case IncrementInstruction increment -> increment.slot() + "+" + increment.constant();
            case FieldInstruction field -> field.name().stringValue();
            case BranchInstruction branch -> code.labelToBci(branch.target());
            case TableSwitchInstruction table -> cases(table.cases(), code);
            case LookupSwitchInstruction lookup -> cases(lookup.cases(), code);
            case InvokeDynamicInstruction dynamic ->
                dynamic.bootstrapArgs().stream().map(this::constant).toList();
            case InvokeInstruction call -> {
                follow(
                        call.owner().asSymbol(),
                        call.name().stringValue(),
                        call.type().stringValue());
                yield call.name().stringValue();
            }
            default -> null;
        };
    }

    private static List<String> cases(List<SwitchCase> cases, CodeAttribute code) {
        return cases.stream()
                .map(each -> each.caseValue() + ":" + code.labelToBci(each.target()))
                .toList();
    }

    private String constant(ConstantDesc constant) {
        return switch (constant) {
            case DirectMethodHandleDesc method -> {
                follow(method.owner(), method.methodName(), method.lookupDescriptor());
                yield method.methodName();
            }
            case ClassDesc _, MethodTypeDesc _ -> "";
            default -> constant.toString();
        };
    }
}
