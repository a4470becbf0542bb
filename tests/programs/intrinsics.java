import java.math.BigInteger;
import java.nio.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;

/** The methods that the interpreter does itself, on random arguments in and out of range. */
public class Main {
    static final Random RANDOM = new Random(1);
    static final Map<String, Integer> HASHES = new TreeMap<>();

    static char letter() {
        return "aab/.\0\u00e9\u00ff\u0100\ud83d".charAt(RANDOM.nextInt(RANDOM.nextInt(6) == 0 ? 10 : 5));
    }

    static String text(int longest) {
        char[] letters = new char[RANDOM.nextInt(longest)];
        for (int i = 0; i < letters.length; i++) letters[i] = letter();
        return new String(letters);
    }

    static void note(String method, Callable<?> call) {
        Object result;
        try {
            result = call.call();
        } catch (Exception thrown) {
            result = thrown;
        }
        HASHES.put(method, 31 * HASHES.getOrDefault(method, 0) + Arrays.deepToString(new Object[] {result}).hashCode());
    }

    public static void main(String[] args) {
        for (int round = 0; round < 500; round++) {
            String s = text(round % 10 == 0 ? 100 : 14), t = text(4);
            char c = letter(), d = letter();
            int i = RANDOM.nextInt(14) - 2, j = RANDOM.nextInt(14) - 2;
            byte[] bytes = s.getBytes(StandardCharsets.UTF_8), others = s.replace('b', 'c').getBytes(StandardCharsets.UTF_8);
            note("search", () -> new int[] {s.indexOf(t), s.indexOf(t, i), s.indexOf(c, i), s.lastIndexOf(c), s.lastIndexOf(c, i)});
            note("compare", () -> s.compareTo(t) + " " + s.equals(t) + s.startsWith(t) + s.endsWith(t) + s.hashCode());
            note("charAt", () -> s.charAt(i));
            note("substring", () -> s.substring(i, j) + (s.substring(i, j) == s) + s.substring(i, j).equals(t));
            note("replace", () -> s.replace(c, d) + (s.replace(c, d) == s));
            note("append", () -> new StringBuilder(Math.abs(i)).append(t).append(c).append(s).append(d).insert(0, t).indexOf(t, j) + s.concat(t));
            note("builder", () -> new StringBuffer(t).append(s).append(c).append((String) null).reverse());
            note("getChars", () -> { char[] out = new char[12]; s.getChars(0, i, out, j); return out; });
            note("decode", () -> new String(bytes, i, j, StandardCharsets.UTF_8) + new String(s.toCharArray(), i, j));
            note("copyOfRange", () -> Arrays.copyOfRange(bytes, i, j));
            note("fill", () -> { byte[] copy = bytes.clone(); Arrays.fill(copy, i, j, (byte) c); return copy; });
            note("equals", () -> Arrays.equals(bytes, others) + " " + Arrays.equals(s.toCharArray(), s.replace(c, d).toCharArray()) + ByteBuffer.wrap(bytes).compareTo(ByteBuffer.wrap(others)));
            note("url", () -> new java.io.File("/" + s.replace('\0', ' ')).toURI().getRawPath());
            for (ByteBuffer buffer : new ByteBuffer[] {ByteBuffer.allocate(16), ByteBuffer.allocateDirect(16)}) {
                buffer.order(round % 2 == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN).putLong(RANDOM.nextLong()).putInt(RANDOM.nextInt()).putShort((short) -c);
                note("buffer", () -> buffer.getShort(i) + " " + (int) buffer.getChar(i) + " " + buffer.getInt(i) + " " + buffer.getFloat(i) + " " + buffer.getLong(j));
            }
            note("unsigned", () -> Byte.toUnsignedInt((byte) -c) + " " + Short.toUnsignedInt((short) i) + " " + Integer.toUnsignedLong(i));
            BigInteger big = new BigInteger(round % 50 == 0 ? 900 : 70, RANDOM);
            note("big", () -> big.pow(3) + " " + BigInteger.TEN.modPow(BigInteger.valueOf(i + 2), big.setBit(0)));
            note("map", () -> new ConcurrentHashMap<>(Collections.singletonMap(t, s)).get("a"));
        }
        HASHES.forEach((method, hash) -> System.out.println(method + " " + hash));
    }
}
