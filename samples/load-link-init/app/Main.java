// Watch for: loading, linking and initialising are three stages, and
// a class can rest after each.
//
// Linking verifies Shelter. To check that adopt() may return a Cat
// as an Animal, the verifier loads both. Neither is initialised.
public class Main {
    public static void main(String[] args) throws Exception {
        Class<?> shelter = Shelter.class;
        System.out.println("Shelter is loaded");

        shelter.getDeclaredMethods();
        System.out.println("Shelter is linked");

        Shelter.places++;
        System.out.println("Shelter is initialised");
    }

    static class Shelter {
        static int places = 20; // 0 from linking until <clinit>

        static {
            System.out.println("Shelter.<clinit>");
        }

        static Animal adopt() {
            return new Cat();
        }
    }

    static class Animal {
    }

    static class Cat extends Animal {
        static {
            System.out.println("Cat.<clinit>, which never runs");
        }
    }
}
