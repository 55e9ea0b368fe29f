import type { MonitorSettings } from '../names';
import { ENV } from '../names';

export function requireEnv(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`The environment variable ${name} is not set. Redeploy the monitor to restore it.`);
  return value;
}

export function monitorSettings(): MonitorSettings {
  return JSON.parse(requireEnv(ENV.settings)) as MonitorSettings;
}
