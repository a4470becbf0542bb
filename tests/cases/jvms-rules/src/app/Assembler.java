import java.io.ByteArrayOutputStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.*;

/**
 * Makes a class file from text, and checks nothing. A class that declares no constructor gets a public one.
 *
 * <pre>
 * FLAGS class|interface NAME [extends NAME] [implements NAME...] [version N]
 *   field FLAGS name:DESCRIPTOR [= CONSTANT]
 *   method FLAGS [stack=N] [locals=N] name(DESCRIPTOR)[: INSTRUCTION, ...]
 *   NestHost|NestMembers|PermittedSubclasses NAME...
 * </pre>
 *
 * An instruction's member is "Owner.name:DESCRIPTOR" or "Owner.name(DESCRIPTOR)". A leading "~" swaps Methodref and
 * InterfaceMethodref. Besides the JVM's instructions there are "make CLASS", "say WORD", "show" for the object or
 * "showint" for the int on the stack, "LABEL:", "catch FROM TO HANDLER [CLASS]" and "frame LOCAL... / OPERAND...".
 */
final class Assembler {
    private static final List<String> OPCODES = opcodes();
    private static final List<String> FLAGS = Arrays.asList(
            "public private protected static final synchronized bridge varargs native interface abstract".split(" "));
    private static final List<String> HANDLE_KINDS = Arrays.asList(
            "- getfield getstatic putfield putstatic invokevirtual invokestatic invokespecial new invokeinterface".split(" "));
    private static final List<String> FRAME_TYPES = Arrays.asList("top I F D J null this".split(" "));

    /** A list of things, after their number. */
    static final class Table extends ByteArrayOutputStream {
        int rows;

        Table u1(int... values) {
            for (int value : values) write(value);
            return this;
        }

        Table u2(int... values) {
            for (int value : values) u1(value >> 8, value);
            return this;
        }

        Table row() {
            rows++;
            return this;
        }

        Table raw(Table other) {
            write(other.buf, 0, other.count);
            return this;
        }

        Table list(Table other) {
            return u2(other.rows).raw(other);
        }
    }

    final String name;
    private final List<String> header;
    private final Map<String, Integer> indices = new HashMap<>();
    private final Table pool = new Table().row(), body = new Table(), bootstraps = new Table();

    Assembler(String line, List<String> members) {
        header = words(line);
        boolean isInterface = header.contains("interface");
        name = after(isInterface ? "interface" : "class", null);
        String superclass = after("extends", "java/lang/Object");
        Table interfaces = new Table(), fields = new Table(), methods = new Table(), attributes = new Table();
        for (String word : header.subList(header.contains("implements") ? header.indexOf("implements") + 1 : header.size(), header.size())) {
            if (word.equals("version") || word.equals("in")) break;
            interfaces.row().u2(named(7, word));
        }
        if (!isInterface && !members.toString().matches(".*method [a-z0-9= ]*<init>.*")) {
            method(methods, "public <init>()V: aload_0, invokespecial " + superclass + ".<init>()V, return");
        }
        for (String member : members) {
            List<String> words = words(member);
            if (words.get(0).equals("method")) {
                method(methods, member);
            } else if (words.get(0).equals("field")) {
                field(fields, words);
            } else {
                Table classes = new Table();
                for (String word : words.subList(1, words.size())) classes.row().u2(named(7, word));
                attribute(attributes, words.get(0), words.get(0).equals("NestHost") ? classes : new Table().list(classes));
            }
        }
        if (bootstraps.rows > 0) attribute(attributes, "BootstrapMethods", new Table().list(bootstraps));
        body.u2(flags(header) | (isInterface ? 0x400 : 0x20), named(7, name), superclass.equals("nothing") ? 0 : named(7, superclass));
        body.list(interfaces).list(fields).list(methods).list(attributes);
    }

    byte[] bytes() {
        return new Table().u2(0xCAFE, 0xBABE, 0, Integer.parseInt(after("version", "52"))).list(pool).raw(body).toByteArray();
    }

    private String after(String keyword, String otherwise) {
        return header.contains(keyword) ? header.get(header.indexOf(keyword) + 1) : otherwise;
    }

    private void field(Table fields, List<String> words) {
        int end = words.contains("=") ? words.indexOf("=") : words.size();
        String[] signature = words.get(end - 1).split(":");
        Table attributes = new Table();
        if (end < words.size()) attribute(attributes, "ConstantValue", new Table().u2(constant(words.get(end + 1))));
        fields.row().u2(flags(words), utf8(signature[0]), utf8(signature[1])).list(attributes);
    }

    private void method(Table methods, String text) {
        String[] parts = text.split(": ", 2);
        List<String> words = words(parts[0]);
        String[] signature = words.get(words.size() - 1).split("(?=\\()");
        Table attributes = new Table();
        if (parts.length > 1) {
            Table limits = new Table().u2(limit(words, "stack="), limit(words, "locals="));
            // The first pass finds the labels.
            Map<String, Integer> labels = new HashMap<>();
            code(parts[1], labels);
            attribute(attributes, "Code", limits.raw(code(parts[1], labels)));
        }
        methods.row().u2(flags(words), utf8(signature[0]), utf8(signature[1])).list(attributes);
    }

    private Table code(String text, Map<String, Integer> labels) {
        text = text.replaceAll("\\bmake ([^ ,]+)", "new $1, dup, invokespecial $1.<init>()V")
                .replaceAll("\\bsay ([^ ,]+)", "ldc_w '$1, show")
                .replaceAll("\\bshowint\\b", "invokestatic java/lang/Integer.valueOf(I)Ljava/lang/Integer;, show")
                .replaceAll("\\bshow\\b", "invokestatic Host.say(Ljava/lang/Object;)V");
        Table code = new Table(), handlers = new Table(), frames = new Table(), attributes = new Table();
        int lastFrame = -1;
        for (String instruction : text.split(", ")) {
            List<String> words = words(instruction);
            String mnemonic = words.remove(0);
            if (mnemonic.endsWith(":")) {
                labels.put(mnemonic.replace(":", ""), code.size());
            } else if (mnemonic.equals("catch")) {
                for (String label : words.subList(0, 3)) handlers.u2(offset(label, labels));
                handlers.row().u2(words.size() > 3 ? named(7, words.get(3)) : 0);
            } else if (mnemonic.equals("frame")) {
                int slash = words.indexOf("/");
                frames.row().u1(255).u2(code.size() - lastFrame - 1).list(types(words.subList(0, slash), labels));
                frames.list(types(words.subList(slash + 1, words.size()), labels));
                lastFrame = code.size();
            } else {
                instruction(code, mnemonic, words, labels);
            }
        }
        if (frames.rows > 0) attribute(attributes, "StackMapTable", new Table().list(frames));
        return new Table().u2(0, code.size()).raw(code).list(handlers).list(attributes);
    }

    private void instruction(Table code, String mnemonic, List<String> operands, Map<String, Integer> labels) {
        int start = code.size();
        String first = operands.isEmpty() ? "" : operands.get(0);
        if (!mnemonic.equals("bytes") && !OPCODES.contains(mnemonic)) throw new IllegalArgumentException(mnemonic);
        if (!mnemonic.equals("bytes")) code.u1(OPCODES.indexOf(mnemonic));
        if (mnemonic.matches("if.*|goto|jsr")) {
            code.u2(offset(first, labels) - start);
        } else if (mnemonic.matches("new|anewarray|multianewarray|checkcast|instanceof")) {
            code.u2(named(7, operands.remove(0)));
        } else if (mnemonic.matches("ldc2?_w")) {
            code.u2(constant(first));
        } else if (mnemonic.equals("invokedynamic")) {
            code.u2(dynamic(18, first), 0);
        } else if (mnemonic.matches("invoke.*|(get|put).*")) {
            code.u2(member(mnemonic, operands.remove(0)));
            if (mnemonic.equals("invokeinterface") && operands.isEmpty()) code.u1(1, 0);
        }
        for (String operand : operands) {
            if (operand.matches("\\d+") && !mnemonic.matches("ldc.*|if.*|goto|jsr")) code.u1(Integer.parseInt(operand));
        }
    }

    private static int offset(String label, Map<String, Integer> labels) {
        return label.matches("\\d+") ? Integer.parseInt(label) : labels.getOrDefault(label, 0);
    }

    /** "new@LABEL" is an object that is not initialised yet. */
    private Table types(List<String> words, Map<String, Integer> labels) {
        Table types = new Table();
        for (String word : words) {
            if (FRAME_TYPES.contains(word)) types.row().u1(FRAME_TYPES.indexOf(word));
            else if (word.startsWith("new@")) types.row().u1(8).u2(offset(word.substring(4), labels));
            else types.row().u1(7).u2(named(7, word));
        }
        return types;
    }

    /** 12, 12L, 'text, (I)V, CLASS, KIND#MEMBER for a handle, or name:DESCRIPTOR!BOOTSTRAP!ARGUMENT... */
    private int constant(String text) {
        if (text.contains("!")) return dynamic(17, text);
        if (text.matches("\\d+")) return entry(new Table().u1(3).u2(0, Integer.parseInt(text)));
        if (text.matches("\\d+L")) return entry(new Table().u1(5).u2(0, 0, 0, Integer.parseInt(text.replace("L", ""))));
        if (text.startsWith("'")) return named(8, text.substring(1));
        if (text.startsWith("(")) return named(16, text);
        if (!text.contains("#")) return named(7, text);
        String[] parts = text.split("#");
        return entry(new Table().u1(15, HANDLE_KINDS.indexOf(parts[0])).u2(member(parts[0], parts[1])));
    }

    /** The bootstrap method is one of Host's, or a handle. */
    private int dynamic(int tag, String text) {
        String[] parts = text.split("!");
        String key = "bootstrap " + text;
        if (!indices.containsKey(key)) {
            for (Method method : Host.class.getMethods()) {
                MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
                if (method.getName().equals(parts[1])) parts[1] = "invokestatic#Host." + parts[1] + type.toMethodDescriptorString();
            }
            Table arguments = new Table();
            int handle = constant(parts[1]);
            for (int i = 2; i < parts.length; i++) {
                if (parts[i].equals("itself")) nameAndType(parts[0]);
                arguments.row().u2(parts[i].equals("itself") ? pool.rows : constant(parts[i].replace('^', '!')));
            }
            indices.put(key, bootstraps.rows);
            bootstraps.row().u2(handle).list(arguments);
        }
        return entry(new Table().u1(tag).u2(indices.get(key), nameAndType(parts[0])));
    }

    private int member(String mnemonic, String text) {
        String[] parts = text.replace("~", "").split("\\.", 2);
        int tag = !text.contains("(") ? 9 : mnemonic.equals("invokeinterface") != text.startsWith("~") ? 11 : 10;
        return entry(new Table().u1(tag).u2(named(7, parts[0]), nameAndType(parts[1])));
    }

    private int nameAndType(String text) {
        String[] parts = text.split(":|(?=\\()", 2);
        return entry(new Table().u1(12).u2(utf8(parts[0]), utf8(parts[1])));
    }

    private int named(int tag, String text) {
        return entry(new Table().u1(tag).u2(utf8(text)));
    }

    private int utf8(String ascii) {
        Table entry = new Table().u1(1).u2(ascii.length());
        for (char letter : ascii.toCharArray()) entry.u1(letter);
        return entry(entry);
    }

    private int entry(Table entry) {
        String key = Arrays.toString(entry.toByteArray());
        if (indices.putIfAbsent(key, pool.rows) == null) pool.raw(entry).rows += key.startsWith("[5,") ? 2 : 1;
        return indices.get(key);
    }

    private void attribute(Table attributes, String name, Table content) {
        attributes.row().u2(utf8(name), 0, content.size()).raw(content);
    }

    private static int flags(List<String> words) {
        int flags = 0;
        for (String word : words) flags |= FLAGS.contains(word) ? 1 << FLAGS.indexOf(word) : 0;
        return flags;
    }

    private static int limit(List<String> words, String key) {
        for (String word : words) {
            if (word.startsWith(key)) return Integer.parseInt(word.substring(key.length()));
        }
        return 8;
    }

    private static List<String> words(String text) {
        return new ArrayList<>(Arrays.asList(text.split(" ")));
    }

    /** In the order of their numbers. A star stands for each of the letters before the colon. */
    private static List<String> opcodes() {
        String groups = "nop aconst_null iconst_m1 012345:iconst_* 01:lconst_* 012:fconst_* 01:dconst_* bipush sipush ldc ldc_w "
                + "ldc2_w ilfda:*load 0123:iload_* 0123:lload_* 0123:fload_* 0123:dload_* 0123:aload_* ilfdabcs:*aload "
                + "ilfda:*store 0123:istore_* 0123:lstore_* 0123:fstore_* 0123:dstore_* 0123:astore_* ilfdabcs:*astore pop pop2 "
                + "dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap ilfd:*add ilfd:*sub ilfd:*mul ilfd:*div ilfd:*rem ilfd:*neg "
                + "il:*shl il:*shr il:*ushr il:*and il:*or il:*xor iinc lfd:i2* ifd:l2* ild:f2* ilf:d2* bcs:i2* lcmp lg:fcmp* "
                + "lg:dcmp* ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne if_icmplt if_icmpge if_icmpgt if_icmple if_acmpeq "
                + "if_acmpne goto jsr ret tableswitch lookupswitch ilfda:*return return getstatic putstatic getfield putfield "
                + "invokevirtual invokespecial invokestatic invokeinterface invokedynamic new newarray anewarray arraylength "
                + "athrow checkcast instanceof monitorenter monitorexit wide multianewarray ifnull ifnonnull goto_w jsr_w";
        List<String> opcodes = new ArrayList<>();
        for (String group : groups.split(" ")) {
            String[] parts = (group.contains(":") ? group : "*:" + group).split(":");
            for (char letter : parts[0].toCharArray()) opcodes.add(parts[1].replace('*', letter));
        }
        return opcodes;
    }
}
