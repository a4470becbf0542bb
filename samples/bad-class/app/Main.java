// Watch for: Circle is refused as it is defined.
//
// Its own bytes are as they were. It is Shape that has changed, from
// a class to an interface.
public class Main {
    public static void main(String[] args) {
        System.out.println(new Circle());
    }
}

class Circle extends Shape {}
