/** When background work gives way: while a question is answered, and on battery. */

/** A backlog below this takes seconds, and is done on battery too. */
const minBacklogToRest = 1000;
const batteryCheckMs = 60_000;

export class Courtesy {
  /** How many callers have asked for the work to be done now, battery or not. */
  insisting = 0;
  private readonly isOnBattery: () => Promise<boolean>;
  private battery?: { checkedAt: number; isOn: Promise<boolean> };
  private readonly questions = new Set<Promise<unknown>>();

  constructor(isOnBattery: () => Promise<boolean>) {
    this.isOnBattery = isOnBattery;
  }

  async whileQuiet<Result>(work: () => Promise<Result>): Promise<Result> {
    const question = work();
    this.questions.add(question);
    return question.finally(() => this.questions.delete(question));
  }

  async quiet(): Promise<void> {
    while (this.questions.size > 0) await Promise.allSettled(this.questions);
  }

  async shouldRest(backlog: number): Promise<boolean> {
    if (backlog < minBacklogToRest || this.insisting > 0) return false;
    const now = performance.now();
    if (!this.battery || now - this.battery.checkedAt > batteryCheckMs)
      this.battery = { checkedAt: now, isOn: this.isOnBattery() };
    return this.battery.isOn;
  }
}
