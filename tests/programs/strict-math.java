import java.lang.reflect.Method;
import java.util.Random;

/** StrictMath gives the same bits everywhere. */
public class Main {
    static final double[] SPECIAL = {0, -0.0, 1, -1, 2, 10, 1e-300, Double.MIN_VALUE, 710.2, Double.NaN, 1 / 0.0, -1 / 0.0};

    static double argument(Random random, int index) {
        if (index < SPECIAL.length) return SPECIAL[index];
        if (index % 10 == 0) return random.nextInt(80) * Math.PI / 2 + Math.scalb(random.nextDouble(), -random.nextInt(60));
        if (index % 10 == 1) return 1 + Math.scalb(random.nextDouble() - 0.5, -random.nextInt(50));
        return Math.scalb(random.nextDouble() * 2 - 0.7, index % 10 == 2 ? 18 - random.nextInt(80) : random.nextInt(8) - 3);
    }

    public static void main(String[] args) throws Exception {
        String names = "sin cos tan asin acos atan log log10 log1p sinh cosh tanh exp expm1 cbrt 2atan2 2pow 2hypot 2IEEEremainder";
        for (String name : names.split(" ")) {
            boolean takesTwo = name.startsWith("2");
            Method method = takesTwo ? StrictMath.class.getMethod(name.substring(1), double.class, double.class) : StrictMath.class.getMethod(name, double.class);
            Random random = new Random(1);
            long hash = 0;
            for (int i = 0; i < 2000; i++) {
                double x = argument(random, i), y = argument(random, random.nextInt(100));
                hash = hash * 31 + Double.doubleToLongBits((Double) (takesTwo ? method.invoke(null, x, y) : method.invoke(null, x)));
            }
            System.out.println(name + " " + hash);
        }
    }
}
