import type { MonitorSettings } from '../names';
import { MONITOR_KEY } from './keys';
import type { Table } from './table';

/** Tells readers of the table what the monitor watches, and that it is alive. */
export class HealthStore {
  constructor(
    private readonly table: Table,
    private readonly settings: MonitorSettings,
  ) {}

  async noteEvent(now: number): Promise<void> {
    await this.table.update(MONITOR_KEY, 'SET settings = :settings, lastEventAt = :now', {
      values: { ':settings': this.settings, ':now': new Date(now).toISOString() },
    });
  }

  async noteSweep(now: number, parked: Readonly<Record<string, number>>): Promise<void> {
    await this.table.update(MONITOR_KEY, 'SET settings = :settings, sweptAt = :now, parked = :parked', {
      values: { ':settings': this.settings, ':now': new Date(now).toISOString(), ':parked': parked },
    });
  }
}
