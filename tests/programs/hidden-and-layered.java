// release 17
import java.lang.invoke.*;
import java.lang.module.*;
import java.util.*;

/** A hidden class that says it is nested, a module that its loader has already, and a VarHandle called by reflection. */
public class Main extends Report {
    public static class Nested { }

    static ModuleLayer layerInOwnLoader() {
        ModuleReference module = new ModuleReference(ModuleDescriptor.newModule("m").packages(Set.of("p")).build(), null) {
            public ModuleReader open() { return null; }
        };
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return Optional.of(module).filter(it -> name.equals("m")); }
            public Set<ModuleReference> findAll() { return Set.of(module); }
        };
        Configuration resolved = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("m"));
        return ModuleLayer.boot().defineModules(resolved, name -> Main.class.getClassLoader());
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Main.class.getResourceAsStream("Main$Nested.class").readAllBytes();
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
        attempt("modifiers", hidden::getModifiers);
        attempt("declaring class", hidden::getDeclaringClass);
        attempt("simple name", hidden::getSimpleName);
        attempt("a layer", Main::layerInOwnLoader);
        attempt("the same again", Main::layerInOwnLoader);
        VarHandle element = MethodHandles.arrayElementVarHandle(int[].class);
        attempt("reflected", () -> VarHandle.class.getMethod("get", Object[].class).invoke(element, (Object) new Object[0]));
    }
}
