import java.lang.management.ManagementFactory;
import java.util.TreeMap;

/** Fills a map for so long that start-up is a small part of the run, however slow it was. */
public class Busy {
    static void fill(TreeMap<Integer, Integer> map) {
        for (int i = 0; i < 20000; i++) map.put(i * 7919 % 1009, i);
    }

    public static void main(String[] arguments) {
        var clock = ManagementFactory.getThreadMXBean();
        var map = new TreeMap<Integer, Integer>();
        long end = 700_000_000 + 8 * clock.getCurrentThreadCpuTime();
        while (clock.getCurrentThreadCpuTime() < end) fill(map);
    }
}
