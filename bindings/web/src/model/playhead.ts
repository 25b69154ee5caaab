import { MathUtils } from "three";

const JITTER = 0.015; // seconds by which a frame may be late without a stutter
const CATCH_UP = 5; // share of its error that the playhead makes up in a second
const SNAP = 0.5; // seconds of error past which it jumps instead

/** The moment that is shown, in ticks. It runs evenly, a little behind the frames, so that there are two to blend. */
export class Playhead {
  tick = 0;
  newest = 0;
  private gap = 1;
  private arrived = 0;
  private advanced = 0;

  receive(tick: number): void {
    if (tick < this.newest) this.tick = tick;
    else if (tick > this.newest) this.gap = MathUtils.lerp(this.gap, Math.min(tick - this.newest, 4 * this.gap), 0.2);
    this.newest = tick;
    this.arrived = performance.now() / 1000;
  }

  /** `rate` is in ticks a second, and 0 while the world is paused. */
  advance(rate: number): void {
    const now = performance.now() / 1000;
    const elapsed = now - this.advanced;
    this.advanced = now;
    const wanted = Math.min(this.newest, this.newest - this.gap + (now - this.arrived - JITTER) * rate);
    const next = this.tick + elapsed * rate;
    if (rate === 0) this.tick = this.newest;
    else if (Math.abs(wanted - next) > SNAP * rate + this.gap) this.tick = wanted;
    else
      this.tick = MathUtils.clamp(
        MathUtils.lerp(next, wanted, Math.min(1, elapsed * CATCH_UP)),
        this.tick,
        this.newest,
      );
  }
}

/** The two entries about `tick`, of a list in order of tick, and how far it is from the one to the other. */
export function around<T extends { tick: number }>(list: T[], tick: number): [T, T, number] | undefined {
  const index = Math.max(
    0,
    list.findLastIndex((entry) => entry.tick <= tick),
  );
  const [before, after] = [list[index], list[index + 1]];
  if (!before) return undefined;
  if (!after || tick <= before.tick) return [before, before, 0];
  return [before, after, (tick - before.tick) / (after.tick - before.tick)];
}

/** Whether a move is better shown as a teleport than as a glide. */
export function isLeap(distance: number, seconds: number): boolean {
  return distance > 200 + 6000 * seconds;
}
