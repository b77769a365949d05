import { Logger as PowertoolsLogger } from '@aws-lambda-powertools/logger';
import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import { atLevel, type LogFields, type Logger, type LogLevel, REQUEST_LINE, TOOL_CALL_LINE } from '../core/log.js';
import { METRIC_NAMESPACE, type MetricName } from './metric-names.js';

function toMetrics(message: string, { status, outcome, ms }: LogFields): Partial<Record<MetricName, number>> {
  if (message === TOOL_CALL_LINE) return { ToolCalls: 1, ToolFailures: Number(outcome !== 'ok') };
  if (message !== REQUEST_LINE) return {};
  const Denied = Number(status === 401 || status === 403);
  return { Requests: 1, ServerErrors: Number(Number(status) >= 500), Denied, Latency: Number(ms) };
}

/** Logs through Powertools. Each request and tool call also counts in CloudWatch's metrics, at any log level. */
export function powertoolsLogger(level: LogLevel): Logger {
  const serviceName = process.env.POWERTOOLS_SERVICE_NAME ?? 'agent-file-store';
  const powertools = new PowertoolsLogger({ serviceName, logLevel: 'INFO' });
  const metrics = new Metrics({ serviceName, namespace: METRIC_NAMESPACE });
  const lines = atLevel(
    {
      info: (message, fields = {}) => powertools.info(message, fields),
      error: (message, fields = {}) => powertools.error(message, fields),
    },
    level,
  );
  const counted =
    (method: keyof Logger) =>
    (message: string, fields: LogFields = {}) => {
      lines[method](message, fields);
      for (const [name, value] of Object.entries(toMetrics(message, fields))) {
        metrics.addMetric(name, name === 'Latency' ? MetricUnit.Milliseconds : MetricUnit.Count, value);
      }
      if (metrics.hasStoredMetrics()) metrics.publishStoredMetrics();
    };
  return { info: counted('info'), error: counted('error') };
}
