import { METRICS } from '../names';
import type { Telemetry } from '../runtime/telemetry';
import type { Control, ControlStore } from '../store/control-store';
import type { Waiters } from '../workflow/waiters';

export interface WaiterDependencies {
  readonly controls: ControlStore;
  readonly waiters: Waiters;
  readonly telemetry: Telemetry;
}

/** Leaves a busy stack with a running waiter, replacing one that ended without giving the stack up. */
export async function ensureWaiter(dependencies: WaiterDependencies, stackId: string, control: Control): Promise<void> {
  const { controls, waiters, telemetry } = dependencies;
  if (await waiters.start(stackId, control.generation)) {
    if (control.started !== control.generation) await controls.markStarted(stackId, control.generation);
    return;
  }
  const successor = await controls.replace(stackId, control.generation);
  if (!successor) return;
  telemetry.log.warn('Replacing a waiter that ended early', { stackId });
  telemetry.count(METRICS.replacedWaiters);
  await ensureWaiter(dependencies, stackId, successor);
}
