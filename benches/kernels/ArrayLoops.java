/** A sieve, a matrix product and an insertion sort. */
public class ArrayLoops {
    static int primes(int limit) {
        boolean[] composite = new boolean[limit];
        int count = 0;
        for (int i = 2; i < limit; i++) {
            if (!composite[i]) {
                count++;
                for (int j = i + i; j < limit; j += i) {
                    composite[j] = true;
                }
            }
        }
        return count;
    }

    static double product(int size) {
        double[][] a = new double[size][size], b = new double[size][size];
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < size; j++) {
                a[i][j] = i + j;
                b[i][j] = i - j;
            }
        }
        double trace = 0;
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < size; j++) {
                double sum = 0;
                for (int k = 0; k < size; k++) {
                    sum += a[i][k] * b[k][j];
                }
                trace += sum;
            }
        }
        return trace;
    }

    static int median(int size) {
        int[] values = new int[size];
        for (int i = 0, seed = 1; i < values.length; i++) {
            seed = seed * 1103515245 + 12345;
            values[i] = seed >>> 8;
        }
        for (int i = 1; i < values.length; i++) {
            int value = values[i], j = i - 1;
            while (j >= 0 && values[j] > value) {
                values[j + 1] = values[j];
                j--;
            }
            values[j + 1] = value;
        }
        return values[size / 2];
    }

    public static void main(String[] args) {
        System.out.println(primes(10000000) + " " + product(300) + " " + median(10000));
    }
}
