// Watch for: Tax is loaded from the folder "stale".
//
// A loader stops at its first hit, so the mended Tax beside Main is
// never read. Nothing fails: the answer is only wrong.
public class Main {
    public static void main(String[] args) {
        System.out.println("tax on 200 is " + Tax.on(200));
    }
}

class Tax {
    static int on(int amount) {
        return amount * 20 / 100;
    }
}
