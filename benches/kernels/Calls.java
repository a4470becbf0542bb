/** Static recursion, and virtual and interface calls with one and with several receiver classes. */
public class Calls {
    interface Shape {
        int area();
    }

    abstract static class Sized implements Shape {
        private final int size;

        Sized(int size) {
            this.size = size;
        }

        int size() {
            return size;
        }

        abstract int edges();
    }

    static class Square extends Sized {
        Square(int size) { super(size); }
        public int area() { return size() * size(); }
        int edges() { return 4; }
    }

    static class Triangle extends Sized {
        Triangle(int size) { super(size); }
        public int area() { return size() * size() / 2; }
        int edges() { return 3; }
    }

    static class Line extends Sized {
        Line(int size) { super(size); }
        public int area() { return 0; }
        int edges() { return 1; }
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    public static void main(String[] args) {
        Sized[] sized = {new Square(3), new Triangle(5), new Square(7), new Line(2), new Triangle(4)};
        Shape[] shapes = sized;
        long total = fibonacci(34);
        for (int i = 0; i < 5000000; i++) {
            total += shapes[i % 5].area() + sized[i % 3].edges();
        }
        System.out.println(total);
    }
}
