// Watch for: who picks the method that runs.
//
// Overloading is settled by javac, from the declared type: the
// choice is in the descriptor that the bytecode names. Overriding is
// settled at each call, from the object's class: invokevirtual looks
// in its vtable, and invokeinterface in its itable.
public class Main {
    public static void main(String[] args) {
        Dog dog = new Dog();
        Animal animal = dog; // one object, three declared types
        Speaker speaker = dog;

        describe(dog);
        describe(animal);

        dog.speak();
        animal.speak();
        speaker.speak();
    }

    static void describe(Animal animal) {
        System.out.println("describe(Animal)");
    }

    static void describe(Dog dog) {
        System.out.println("describe(Dog)");
    }

    interface Speaker {
        void speak();
    }

    static class Animal implements Speaker {
        @Override
        public void speak() {
            System.out.println("Animal.speak");
        }
    }

    static class Dog extends Animal {
        @Override
        public void speak() {
            System.out.println("Dog.speak");
        }
    }
}
