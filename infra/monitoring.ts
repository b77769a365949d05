import { Duration } from 'aws-cdk-lib';
import type { RestApi } from 'aws-cdk-lib/aws-apigateway';
import {
  type Alarm,
  AlarmStatusWidget,
  Dashboard,
  GraphWidget,
  type IMetric,
  LogQueryWidget,
  Metric,
  TreatMissingData,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';
import { METRIC_NAMESPACE, type MetricName } from '../functions/aws/metric-names.js';
import { REQUEST_LINE } from '../functions/core/log.js';
import type { BucketWorker } from './worker.js';

interface Watched {
  api: RestApi;
  handler: LambdaFunction;
  serviceName: string;
  topic?: ITopic;
  worker?: BucketWorker;
}

const period = Duration.minutes(5);

export function createMonitoring(scope: Construct, { api, handler, serviceName, topic, worker }: Watched) {
  const own = (metricName: MetricName, statistic = 'Sum') =>
    new Metric({ namespace: METRIC_NAMESPACE, metricName, dimensionsMap: { service: serviceName }, statistic, period });
  const alarm = (id: string, metric: Metric, threshold: number, alarmDescription: string): Alarm => {
    const options = {
      threshold,
      alarmDescription,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
    };
    const made = metric.with({ period }).createAlarm(scope, id, options);
    if (topic) {
      made.addAlarmAction(new SnsAction(topic));
      made.addOkAction(new SnsAction(topic));
    }
    return made;
  };
  const alarms = [
    alarm('ServerErrorAlarm', api.metricServerError(), 5, 'Requests are failing. The log has lines at level ERROR.'),
    alarm('CrashAlarm', handler.metricErrors(), 1, 'The function crashed, timed out or cut an answer short.'),
    alarm('ThrottleAlarm', handler.metricThrottles(), 1, "The function's concurrency is used up. Raise its limit."),
    alarm('DeniedAlarm', own('Denied'), 500, 'Many requests come with a wrong key, or reach for what it may not.'),
  ];
  if (worker) {
    const { deadLetters, queue } = worker;
    const [givenUp, age] = [
      deadLetters.metricApproximateNumberOfMessagesVisible(),
      queue.metricApproximateAgeOfOldestMessage(),
    ];
    alarms.push(
      alarm(
        'DeadLetterAlarm',
        givenUp,
        1,
        'Webhooks were given up. Mend the endpoint, and redrive the dead-letter queue.',
      ),
      alarm('WorkerCrashAlarm', worker.handler.metricErrors(), 1, 'The worker crashed or timed out.'),
      alarm('WorkerBehindAlarm', age, 2 * 3600, 'The worker is two hours behind. Raise workerConcurrency.'),
    );
  }

  const graph = (title: string, ...left: IMetric[]) => new GraphWidget({ title, left, width: 8 });
  const busiest = new LogQueryWidget({
    title: 'Busiest tenants',
    width: 8,
    logGroupNames: [handler.logGroup.logGroupName],
    queryLines: [
      `filter message = "${REQUEST_LINE}"`,
      'stats count() as requests by tenant',
      'sort requests desc',
      'limit 20',
    ],
  });
  const dashboard = new Dashboard(scope, 'Dashboard', {
    widgets: [
      [new AlarmStatusWidget({ alarms, width: 24 })],
      [
        graph('Requests', own('Requests'), own('Denied'), own('ServerErrors')),
        graph('Time to the status, ms', own('Latency', 'p50'), own('Latency', 'p99')),
        graph('Tool calls', own('ToolCalls'), own('ToolFailures')),
      ],
      [
        graph('Gateway', api.metricCount(), api.metricClientError(), api.metricServerError()),
        graph(
          'Function',
          handler.metricErrors(),
          handler.metricThrottles(),
          handler.metric('ConcurrentExecutions', { statistic: 'Maximum' }),
        ),
        busiest,
      ],
    ],
  });
  return { alarms, dashboard };
}
