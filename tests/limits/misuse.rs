//! A program that misuses `Unsafe`.

use crate::{assert_ends, capped, capped_on, support};

const MISUSE: &str = r#"import java.lang.reflect.Field;
import java.util.*;
import sun.misc.Unsafe;
public class Main {
    static Unsafe unsafe;
    static Object shared;
    static int count;
    Object link;
    long number;
    byte[] bytes;
    static void refused(String what, Runnable misuse) {
        try { misuse.run(); } catch (InternalError expected) { return; }
        throw new AssertionError(what);
    }
    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        unsafe = (Unsafe) field.get(null);
        Main main = new Main();
        long link = unsafe.objectFieldOffset(Main.class.getDeclaredField("link"));
        long number = unsafe.objectFieldOffset(Main.class.getDeclaredField("number"));
        long bytes = unsafe.objectFieldOffset(Main.class.getDeclaredField("bytes"));
        long shared = unsafe.staticFieldOffset(Main.class.getDeclaredField("shared"));
        long count = unsafe.staticFieldOffset(Main.class.getDeclaredField("count"));
        long block = unsafe.allocateMemory(16), freed = unsafe.allocateMemory(16), first = Unsafe.ARRAY_BYTE_BASE_OFFSET;
        unsafe.freeMemory(freed);

        unsafe.putLong(block + 8, 5);
        unsafe.putObject(Main.class, shared, "shared");
        unsafe.putObject(main, bytes, new byte[1]);
        unsafe.getAndAddInt(Main.class, count, 3);
        boolean[] swaps = {unsafe.compareAndSwapObject(main, link, null, "a"), unsafe.compareAndSwapObject(main, link, null, "b"),
            unsafe.compareAndSwapLong(main, number, 1L << 32, 1), unsafe.compareAndSwapLong(main, number, 0, -1)};
        System.out.println(unsafe.getLong(block + 8) + " " + unsafe.getObject(Main.class, shared) + " " + Main.count + " " + main.link + " " + main.number
            + " " + Arrays.toString(swaps));

        refused("read at null", () -> unsafe.getInt(0));
        refused("read far away", () -> unsafe.getLong(-8));
        refused("write at null", () -> unsafe.putInt(0, 1));
        refused("write anywhere", () -> unsafe.putInt(8192, 1));
        refused("past a block", () -> unsafe.putLong(block + 9, 1));
        refused("before a block", () -> unsafe.putByte(block - 1, (byte) 1));
        refused("after free", () -> unsafe.putInt(freed, 1));
        refused("fill", () -> unsafe.setMemory(block, 1 << 20, (byte) -1));
        refused("copy", () -> unsafe.copyMemory(new byte[64], first, new byte[8], first, 64));
        refused("header", () -> unsafe.putInt(main, 0L, -1));
        refused("length", () -> unsafe.putInt(new byte[1], 8L, -1));
        refused("past an object", () -> unsafe.compareAndSwapInt(main, 64L, 0, 1));
        refused("number as reference", () -> unsafe.putInt(main, link, 1));
        refused("number as static reference", () -> unsafe.putInt(Main.class, shared, 1));
        refused("number as element", () -> unsafe.putInt(new Object[1], first, 1));
        refused("reference as number", () -> unsafe.putObject(main, number, main));

        refused("reference of another type", () -> unsafe.putObject(main, bytes, new int[1]));
        refused("element of another type", () -> unsafe.compareAndSwapObject(new String[1], first, null, main));
        refused("reference from a number", () -> unsafe.getObject(main, number));
        refused("reference from an array of numbers", () -> unsafe.getObjectVolatile(new int[] {8192}, first));
        refused("reference from a block", () -> unsafe.getObject(null, block));
        refused("reference past an array", () -> unsafe.getObject(new Object[1], first + 4));
        refused("what the VM keeps in a mirror", () -> unsafe.putInt(Main.class, shared - 4, 1));
        refused("freed twice", () -> unsafe.freeMemory(freed));
        refused("moved after free", () -> unsafe.reallocateMemory(freed, 8));
        System.gc();
        System.out.println("survived");
    }
}"#;

#[test]
fn sound_writes_work_and_the_others_throw() {
    for jdk in support::jdks() {
        let mut command = capped("trace --output /dev/null Main");
        command.env("JAVA_HOME", &jdk.home).env("CLASSPATH", support::compile(jdk, &[("Main.java", MISUSE)]));
        assert_ends(&mut command, 0, "5 shared 3 a -1 [true, false, false, true]\nsurvived\n");
    }
}

const UNNAMED: &str = r#"import java.lang.foreign.MemorySegment;
import java.lang.invoke.*;
import java.lang.reflect.Field;
public class Main {
    public static void main(String[] args) throws Throwable {
        if (args[0].equals("segment")) MemorySegment.ofAddress(8192).reinterpret(1 << 20).fill((byte) -1);
        Class<?> type = Class.forName("sun.misc.Unsafe");
        if (args[0].equals("reflection")) {
            Field field = type.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            type.getMethod("putInt", long.class, int.class).invoke(field.get(null), 8192, -1);
        }
        MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
        Object unsafe = lookup.findStaticGetter(type, "theUnsafe", type).invoke();
        lookup.findVirtual(type, "putInt", MethodType.methodType(void.class, long.class, int.class)).invoke(unsafe, 8192, -1);
    }
}"#;

#[test]
fn writes_are_checked_also_where_no_class_names_unsafe() {
    for way in ["segment", "reflection", "handle"].iter().filter(|_| support::newest_jdk().version >= 22) {
        assert_ends(
            &mut capped_on(UNNAMED, &format!("trace Main {way}")),
            1,
            "java.lang.InternalError: a fault occurred",
        );
    }
}
