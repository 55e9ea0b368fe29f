export interface Timer {
  readonly dueAt: number;
  readonly order: number;
  readonly background: boolean;
  /** Absent once it has run or been cancelled. */
  action?: () => void;
}

const precedes = (a: Timer, b: Timer): boolean => (a.dueAt - b.dueAt || a.order - b.order) < 0;

/** Timers by due time: a binary heap, from which cancelled timers drop when they reach the top. */
export class TimerQueue {
  private readonly heap: Timer[] = [];
  private added = 0;
  /** Live timers, less the background ones. */
  foreground = 0;

  add(dueAt: number, action: () => void, background: boolean): () => void {
    const timer: Timer = { dueAt, order: this.added++, background, action };
    if (!background) this.foreground++;
    let index = this.heap.length;
    while (index > 0) {
      const above = (index - 1) >> 1;
      const parent = this.heap[above];
      if (!parent || precedes(parent, timer)) break;
      this.heap[index] = parent;
      index = above;
    }
    this.heap[index] = timer;
    return () => this.retire(timer);
  }

  nextDueAt(): number | undefined {
    return this.peek()?.dueAt;
  }

  /** Runs what is due, but not the timers which that adds. */
  runDue(now: number): void {
    const addedBefore = this.added;
    for (let timer = this.peek(); timer && timer.dueAt <= now && timer.order < addedBefore; timer = this.peek()) {
      const { action } = timer;
      this.retire(timer);
      action?.();
    }
  }

  clear(): void {
    for (const timer of this.heap.splice(0)) this.retire(timer);
  }

  private retire(timer: Timer): void {
    if (timer.action && !timer.background) this.foreground--;
    timer.action = undefined;
  }

  private peek(): Timer | undefined {
    while (this.heap[0] && !this.heap[0].action) this.dropTop();
    return this.heap[0];
  }

  private dropTop(): void {
    const last = this.heap.pop();
    if (!last || this.heap.length === 0) return;
    let index = 0;
    for (;;) {
      const [left, right] = [this.heap[2 * index + 1], this.heap[2 * index + 2]];
      const child = left && right && precedes(right, left) ? right : left;
      if (!child || precedes(last, child)) break;
      this.heap[index] = child;
      index = 2 * index + (child === left ? 1 : 2);
    }
    this.heap[index] = last;
  }
}
