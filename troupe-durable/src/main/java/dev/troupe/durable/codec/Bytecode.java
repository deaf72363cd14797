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
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lists the instructions of the user's code that runs while a value is read: upcasters and constructors. Correcting one
 * changes what stored events mean, and nothing in the declared types shows that.
 *
 * <p>A listing follows calls, lambdas and the initializers of static fields, as far as they are the application's: in the
 * same jar or directory, or under the same two leading package names. It does not follow a call to an override. It leaves
 * out line numbers and the names of classes, so that moving a type changes nothing. A class whose class file cannot be
 * found or parsed adds nothing to it.
 */
final class Bytecode {
    private static final int MAX_METHODS = 1000; // in a shaded jar, every library counts as the application's
    private static final Pattern ORGANIZATION = Pattern.compile("^[^/]+/[^/]+/");

    private record Member(String classFile, String name, String descriptor) {}

    private final Class<?> start;
    private final Map<String, Optional<ClassModel>> classes = new HashMap<>();
    private final Set<Member> found = new HashSet<>();
    private final Queue<Member> unlisted = new ArrayDeque<>();

    private Bytecode(Class<?> start) {
        this.start = start;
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
        var listing = new Bytecode(type);
        listing.follow(ClassDesc.of(type.getName()), name, signature.toMethodDescriptorString());
        List<String> lines = new ArrayList<>();
        for (int count = 0; count < MAX_METHODS && !listing.unlisted.isEmpty(); count++) {
            listing.listInto(lines, listing.unlisted.remove());
        }
        return lines;
    }

    private void follow(ClassDesc declaredIn, String name, String descriptor) {
        String owner = declaredIn.descriptorString();
        if (declaredIn.isClassOrInterface() && !owner.startsWith("Ljava/")) {
            var member = new Member(owner.substring(1, owner.length() - 1) + ".class", name, descriptor);
            if (found.add(member)) {
                unlisted.add(member);
            }
        }
    }

    private void listInto(List<String> lines, Member member) {
        List<MethodModel> methods = classes.computeIfAbsent(member.classFile(), this::parse)
                .map(ClassModel::methods)
                .orElse(List.of());
        for (MethodModel method : methods) {
            if (method.methodName().equalsString(member.name())
                    && method.methodType().equalsString(member.descriptor())
                    && method.code().orElse(null) instanceof CodeAttribute code) {
                for (CodeElement element : code) {
                    if (element instanceof Instruction instruction) {
                        lines.add(instruction.opcode() + " " + operand(instruction, code));
                    }
                }
            }
        }
    }

    private Optional<ClassModel> parse(String classFile) {
        String own = start.getName().replace('.', '/') + ".class";
        Matcher organization = ORGANIZATION.matcher(own);
        if (!(organization.find() && classFile.startsWith(organization.group()))
                && !location(classFile).equals(location(own))) {
            return Optional.empty();
        }
        try (InputStream file = start.getResourceAsStream("/" + classFile)) {
            return file == null ? Optional.empty() : Optional.of(ClassFile.of().parse(file.readAllBytes()));
        } catch (IOException | IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    /** Returns the jar or directory that holds a class file. */
    private String location(String classFile) {
        String url = String.valueOf(start.getResource("/" + classFile));
        for (int depth = classFile.split("/", -1).length; depth > 0; depth--) {
            url = url.substring(0, Math.max(0, url.lastIndexOf('/')));
        }
        return url;
    }

    private @Nullable Object operand(Instruction instruction, CodeAttribute code) {
        return switch (instruction) {
            case ConstantInstruction constant -> constant(constant.constantValue());
            case LoadInstruction load -> load.slot();
            case StoreInstruction store -> store.slot();
            case IncrementInstruction increment -> increment.slot() + "+" + increment.constant();
            case FieldInstruction field -> {
                if (field.opcode() == Opcode.GETSTATIC) {
                    follow(field.owner().asSymbol(), ConstantDescs.CLASS_INIT_NAME, "()V");
                }
                yield field.name().stringValue();
            }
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
