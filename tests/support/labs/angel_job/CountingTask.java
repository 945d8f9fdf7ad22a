import com.tencent.angel.exception.AngelException;
import com.tencent.angel.worker.WorkerContext;
import com.tencent.angel.worker.task.BaseTask;
import com.tencent.angel.worker.task.TaskContext;

/**
 * Follows its word in the setting lab.plan: "7" finishes 7 iterations and waits; "7done" then returns;
 * "7crash" then throws, on its worker's first two attempts; "load" never leaves data loading.
 */
public class CountingTask extends BaseTask<Object, Object, Object> {
  private final String plan;

  public CountingTask(TaskContext context) {
    super(context);
    plan = conf.getStrings("lab.plan")[context.getTaskIndex()];
  }

  @Override
  public Object parse(Object key, Object value) {
    return null;
  }

  @Override
  public void preProcess(TaskContext context) {
    if (plan.equals("load")) sleep(Long.MAX_VALUE);
  }

  @Override
  public void run(TaskContext context) {
    int target = Integer.parseInt(plan.replaceAll("\\D", ""));
    while (context.getEpoch() < target) {
      sleep(100);
      try {
        context.incEpoch();
      } catch (Exception e) {
        throw new AngelException(e);
      }
    }
    sleep(3000);  // so that a heartbeat reports the running state first
    int attempt = WorkerContext.get().getWorkerAttemptId().getIndex();
    if (plan.endsWith("crash") && attempt < 2) throw new AngelException("planned crash");
    if (!plan.endsWith("done")) sleep(Long.MAX_VALUE);
  }

  private static void sleep(long milliseconds) {
    try {
      Thread.sleep(milliseconds);
    } catch (InterruptedException e) {
      throw new AngelException(e);
    }
  }
}
