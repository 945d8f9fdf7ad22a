import com.tencent.angel.master.AngelApplicationMaster;

/** The stock master, less two threads that never sleep and would take a core each. */
public class QuietMaster {
  public static void main(String[] args) {
    AngelApplicationMaster.main(args);
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().matches("app-state-monitor|model save dispatcher")) thread.interrupt();
    }
  }
}
