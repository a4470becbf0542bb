package kin;

public class Base implements Cloneable {
    protected int count;
    protected static Base shared;
    public Object open;

    public Base() {}
    protected Base(int count) {}
    protected void touch() {}

    public interface Shape { int sides(); }
    public interface Solid extends Shape {}
    public static class Middle extends Base { public Middle() {} protected Middle(long seed) {} }
    public static class Left extends Middle implements Shape { public int sides() { return 3; } }
    public static class Right extends Middle {}
    public static class Trouble extends RuntimeException {}
}
