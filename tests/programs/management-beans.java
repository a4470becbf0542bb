import java.lang.management.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.*;
import javax.management.*;

/** The management beans, as far as their answers do not depend on which VM gives them. */
class Main {
    public static void main(String[] args) throws Exception {
        runtime();
        memory();
        threads();
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (String type : "ClassLoading Memory OperatingSystem Runtime Threading".split(" ")) {
            ObjectName name = new ObjectName("java.lang:type=" + type);
            System.out.println(server.getMBeanInfo(name).getClassName());
        }
        // Monitoring libraries read all that there is. What a VM lacks is an exception that they expect.
        for (ObjectName name : server.queryNames(null, null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException unsupported) {
                    if (!(unsupported.getCause() instanceof UnsupportedOperationException)) throw unsupported;
                }
            }
        }
    }

    static void runtime() throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        Outcomes.show("runtime", () -> Arrays.asList(runtime.getClassPath(), runtime.getSpecVersion(),
                runtime.getManagementSpecVersion(), runtime.isBootClassPathSupported()));
        Outcomes.show("clock", () -> Math.abs(System.currentTimeMillis() - runtime.getStartTime() - runtime.getUptime()) < 5000);
        OperatingSystemMXBean system = ManagementFactory.getOperatingSystemMXBean();
        Outcomes.show("system", () -> Arrays.asList(system.getName(), system.getArch(), system.getVersion(),
                system.getAvailableProcessors(), system.getSystemLoadAverage() >= 0));
        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        Outcomes.show("classes", () -> classes.getLoadedClassCount() > 300 && !classes.isVerbose());
        long before = classes.getTotalLoadedClassCount();
        new Object() {};
        Outcomes.show("one more", () -> classes.getTotalLoadedClassCount() > before);
    }

    static void memory() throws Exception {
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        Outcomes.show("heap", () -> 0 < heap.getUsed() && heap.getCommitted() <= heap.getMax());
        Outcomes.show("rest", () -> 0 < ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed());
        Set<MemoryType> types = EnumSet.noneOf(MemoryType.class);
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) types.add(pool.getType());
        System.out.println(types);
        long before = collections();
        System.gc();
        Outcomes.show("collected", () -> collections() > before);
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(it -> it.getCollectionCount()).sum();
    }

    static void threads() throws Exception {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Outcomes.show("no deadlock", threads::findDeadlockedThreads);
        Lock lock = new ReentrantLock();
        int[] monitor = {};
        CountDownLatch both = new CountDownLatch(2);
        Thread one = start("one", () -> { synchronized (monitor) { both.countDown(); both.await(); lock.lock(); } });
        Thread two = start("two", () -> { lock.lock(); both.countDown(); both.await(); synchronized (monitor) {} });
        while (threads.findDeadlockedThreads() == null) Thread.sleep(1);
        Outcomes.show("not of monitors alone", threads::findMonitorDeadlockedThreads);
        for (ThreadInfo info : threads.getThreadInfo(new long[] {one.getId(), two.getId()}, true, true)) {
            System.out.println(Arrays.asList(info.getThreadName(), info.getThreadState(), info.getLockOwnerName(),
                    info.getLockInfo().getClassName(), info.getStackTrace()[0].getMethodName(),
                    info.getLockedSynchronizers().length, info.isInNative(), info.isSuspended()));
            for (MonitorInfo held : info.getLockedMonitors()) System.out.println("holds " + held.getClassName());
        }
        Outcomes.show("no such thread", () -> threads.getThreadInfo(Integer.MAX_VALUE));
        Outcomes.show("depth", () -> threads.getThreadInfo(one.getId(), 2).getStackTrace().length);
        Outcomes.show("counts", () -> threads.getPeakThreadCount() >= threads.getThreadCount()
                && threads.getThreadCount() - threads.getDaemonThreadCount() == 1);
        Outcomes.show("time", () -> threads.getCurrentThreadCpuTime() > 0 && threads.getThreadCpuTime(one.getId()) > 0);
    }

    static Thread start(String name, Outcomes.Action work) {
        Thread thread = new Thread(() -> Outcomes.attempt(name, work), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
