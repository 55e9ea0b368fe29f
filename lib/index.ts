export { DeployMonitor, type EndVerdict, type OnOutcomeOptions, type ReadReason } from './constructs/deploy-monitor';
export type { DeployMonitorProps } from './constructs/props';
