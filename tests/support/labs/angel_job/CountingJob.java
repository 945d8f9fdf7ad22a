import com.tencent.angel.client.AngelClient;
import com.tencent.angel.client.AngelClientFactory;
import com.tencent.angel.ml.matrix.MatrixContext;
import com.tencent.angel.ml.matrix.RowType;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Starts an Angel job of CountingTasks and waits for it. Each argument is a setting, key=value. */
public class CountingJob {
  public static void main(String[] settings) throws Exception {
    Configuration conf = new YarnConfiguration();
    conf.set("angel.am.class", QuietMaster.class.getName());
    conf.set("angel.task.user.task.class", CountingTask.class.getName());
    conf.setBoolean("angel.am.use.dummy.dataspliter", true);
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      conf.set(pair[0], pair[1]);
    }

    MatrixContext matrix = new MatrixContext("weights", 1, 100);
    matrix.setRowType(RowType.T_DOUBLE_SPARSE);
    AngelClient client = AngelClientFactory.get(conf);
    client.addMatrix(matrix);
    client.startPSServer();
    client.run();
    client.waitForCompletion();
  }
}
