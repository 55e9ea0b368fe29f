import { type Clock, connect, type Monitor } from '../../lib/client';
import { type Scenario, scenario } from '../../local/cloudformation';
import { type Identity, type Rig, startRig } from '../../local/rig';

/** One rig for a test file, whose virtual time passes while the client sleeps. Only one wait may run at a time. */
export class VirtualRig {
  rig!: Rig;
  monitor!: Monitor;
  private readonly hooks: (() => void)[] = [];
  readonly clock: Clock = {
    elapsed: () => this.rig.clock.now(),
    sleep: async (ms, signal) => {
      await this.rig.advance(Math.max(0, ms));
      signal?.throwIfAborted();
    },
  };

  constructor() {
    beforeAll(async () => {
      this.rig = await startRig();
    });
    beforeEach(async () => {
      // Every test begins on a whole second.
      await this.rig.advance(1000 - (this.rig.clock.now() % 1000));
      this.monitor = await this.connect();
    });
    afterEach(() => {
      for (const remove of this.hooks.splice(0)) remove();
      this.monitor.close();
    });
    afterAll(() => this.rig.stop());
  }

  connect(identity?: Identity): Promise<Monitor> {
    return connect({ ...this.rig.clientConfig(identity), clock: this.clock });
  }

  play(name: string, live: (life: Scenario) => Scenario): Scenario {
    const life = live(scenario(name, { startAt: this.rig.clock.now() }));
    this.rig.cloudFormation.play(life);
    return life;
  }

  advanceTo(time: number): Promise<void> {
    return this.rig.advance(time - this.rig.clock.now());
  }

  /** Holds back the events with this status, for the rest of the test. */
  delay(status: string | RegExp, ms: number): void {
    this.hooks.push(
      this.rig.onEvent(({ detail }) => (detail['status-details'].status.match(status) ? [ms] : undefined)),
    );
  }

  failClientCalls(fault: Parameters<Rig['onCall']>[0]): void {
    this.hooks.push(this.rig.onCall((call) => (call.caller === 'outside' ? fault(call) : undefined)));
  }
}
