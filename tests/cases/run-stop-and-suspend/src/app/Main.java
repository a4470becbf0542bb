public class Main {
    static volatile long count;

    static void spin() {
        while (true) count++;
    }

    static class Endless {
        static { spin(); }
    }

    static class Worker extends Thread {
        final int task;

        Worker(int task) throws InterruptedException {
            this.task = task;
            count = 0;
            start();
            while (count == 0 && getState() != State.TIMED_WAITING) sleep(5);
        }

        @Override
        public void run() {
            try {
                synchronized (Main.class) {
                    if (task == 0) spin();
                    if (task == 1) sleep(100000);
                    new Endless();
                }
            } catch (Throwable thrown) {
                System.out.println(task + " " + thrown + " " + holdsLock(Main.class));
            }
        }
    }

    public static void main(String[] args) throws Exception {
        for (int task = 0; task < 3; task++) {
            Worker worker = new Worker(task);
            if (task == 0) {
                worker.suspend();
                Thread.sleep(5);
                long before = count;
                Thread.sleep(5);
                System.out.println("held: " + (count == before));
                worker.resume();
                while (count == before) Thread.sleep(5);
            }
            worker.stop();
            worker.join();
        }
        try {
            new Endless();
        } catch (NoClassDefFoundError error) {
            System.out.println(error);
        }
    }
}
