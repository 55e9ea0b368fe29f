import { VerdictError } from '../../client/errors';
import { readEvents } from '../../client/events';
import type { Monitor } from '../../client/monitor';
import { getOutcome } from '../../client/queries';
import type { Evidence } from './evidence';

export async function evidenceFromMonitor(
  monitor: Monitor,
  stack: string,
  selection: { readonly token?: string; readonly id?: string; readonly signal: AbortSignal },
): Promise<Evidence> {
  const outcome = await getOutcome(monitor, stack, selection);
  try {
    return { outcome, events: await readEvents(monitor, outcome, { signal: selection.signal }), others: [] };
  } catch (error) {
    if (!(error instanceof VerdictError)) throw error;
    // The diagnosis is worth having without its timeline.
    const warning = { code: 'timeline-unavailable', message: `The timeline could not be read. ${error.message}` };
    return { outcome: { ...outcome, warnings: [...outcome.warnings, warning] }, events: [], others: [] };
  }
}
