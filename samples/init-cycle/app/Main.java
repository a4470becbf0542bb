// Watch for: Price.FREE is read as null, at step 3.
//
// Price needs Offer to make FREE, and Offer needs Price.FREE. The
// thread that is initialising Price is let through, so Offer copies
// a null. The crash comes later, and names neither class.
public class Main {
    public static void main(String[] args) {
        System.out.println("free is " + Price.FREE.cents);
        System.out.println("a trial costs " + Offer.TRIAL.cents);
    }
}

class Price {
    static final Price FREE = new Price(Offer.discounted(0));
    final int cents;

    Price(int cents) {
        this.cents = cents;
    }
}

class Offer {
    static final Price TRIAL = Price.FREE;

    static int discounted(int cents) {
        return cents * 9 / 10;
    }
}
