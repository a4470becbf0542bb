import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.io.*;
import java.util.Map;

/** A JDI client that writes a line for each call and return in the classes that match a pattern: FILE PATTERN JAVA-ARGS. */
public class Listener {
    public static void main(String[] args) throws Exception {
        LaunchingConnector connector = Bootstrap.virtualMachineManager().defaultConnector();
        Map<String, Connector.Argument> settings = connector.defaultArguments();
        settings.get("main").setValue(args[2]);
        VirtualMachine vm = connector.launch(settings);
        MethodEntryRequest entries = vm.eventRequestManager().createMethodEntryRequest();
        MethodExitRequest exits = vm.eventRequestManager().createMethodExitRequest();
        entries.addClassFilter(args[1]);
        exits.addClassFilter(args[1]);
        for (EventRequest request : new EventRequest[] {entries, exits}) {
            request.setSuspendPolicy(EventRequest.SUSPEND_NONE);
            request.enable();
        }
        try (PrintWriter out = new PrintWriter(new BufferedWriter(new FileWriter(args[0])))) {
            while (true) {
                EventSet events = vm.eventQueue().remove();
                for (Event event : events) {
                    if (event instanceof MethodEntryEvent) out.println("invoke " + ((MethodEntryEvent) event).method());
                    if (event instanceof MethodExitEvent) out.println("return " + ((MethodExitEvent) event).method());
                }
                events.resume();
            }
        } catch (VMDisconnectedException end) {
            vm.process().waitFor();
        }
    }
}
