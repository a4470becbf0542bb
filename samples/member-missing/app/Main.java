// Watch for: the call to add fails as it is resolved.
//
// The source would compile against either Cart. But the result's type
// is part of a method's name in a class file, and it has changed.
public class Main {
    public static void main(String[] args) {
        new Cart().add("tea");
    }
}
