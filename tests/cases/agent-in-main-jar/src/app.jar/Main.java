import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

public class Main {
    public static class Agent implements ClassFileTransformer {
        public static void agentmain(String options, Instrumentation tool) {
            System.out.println("agentmain [" + options + "] " + tool.isRedefineClassesSupported());
            tool.addTransformer(new Agent());
        }

        @Override
        public byte[] transform(Module module, ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
            if (name.equals("Main") || name.equals("java/sql/Date")) {
                System.out.println(name);
                System.out.println(module.getName());
            }
            return null;
        }
    }

    public static void main(String[] args) {
        System.out.println(java.sql.Date.class);
    }
}
