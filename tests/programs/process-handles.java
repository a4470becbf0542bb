// release 11
import java.time.*;
import java.util.*;

/** ProcessHandle, and pipelines. */
class Main {
    public static void main(String[] args) throws Exception {
        ProcessHandle self = ProcessHandle.current();
        Process child = new ProcessBuilder("sleep", "60").start();
        ProcessHandle handle = child.toHandle();
        Outcomes.show("parent", () -> handle.parent().get().equals(self));
        Outcomes.show("child", () -> self.children().anyMatch(handle::equals));
        Outcomes.show("descendant", () -> self.descendants().anyMatch(handle::equals));
        while (!handle.info().arguments().isPresent() || handle.info().arguments().get().length != 1) Thread.sleep(1);
        ProcessHandle.Info info = handle.info();
        Outcomes.show("info", () -> List.of(info.command(), info.commandLine(), info.arguments().get()[0], info.user()));
        Outcomes.show("young", () -> Duration.between(info.startInstant().get(), Instant.now()).abs().toMinutes());
        Outcomes.showBlocked("exit", () -> child.onExit().get().exitValue(), thread -> handle.destroy());
        Outcomes.show("gone", () -> handle.isAlive() + " " + ProcessHandle.of(handle.pid()) + " " + handle.destroy());
        Outcomes.show("not oneself", self::destroy);

        var stages = List.of(new ProcessBuilder("echo", "piped"), new ProcessBuilder("tr", "a-z", "A-Z"));
        System.out.write(ProcessBuilder.startPipeline(stages).get(1).getInputStream().readAllBytes());
        System.out.flush();
    }
}
