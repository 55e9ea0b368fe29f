/** Slack's documented rates, without the short bursts that Slack tolerates. */
export class RateLimits {
  private readonly lastPost = new Map<string, number>();
  private edits: number[] = [];
  private blockedUntil = 0;

  constructor(private readonly now: () => number) {}

  block(seconds: number): void {
    this.blockedUntil = this.now() + seconds * 1000;
  }

  /** One message a second in each channel. Returns the seconds to wait, or 0 having counted the call. */
  admitPost(channel: string): number {
    const wait = this.secondsUntil((this.lastPost.get(channel) ?? -Infinity) + 1000);
    if (wait === 0) this.lastPost.set(channel, this.now());
    return wait;
  }

  /** Tier 3: fifty a minute in the workspace. */
  admitEdit(): number {
    this.edits = this.edits.filter((at) => at > this.now() - 60_000);
    const wait = this.secondsUntil((this.edits.at(-50) ?? -Infinity) + 60_000);
    if (wait === 0) this.edits.push(this.now());
    return wait;
  }

  private secondsUntil(time: number): number {
    return Math.max(0, Math.ceil((Math.max(time, this.blockedUntil) - this.now()) / 1000));
  }
}
