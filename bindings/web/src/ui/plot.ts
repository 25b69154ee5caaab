import type { Sample } from "../wire/messages";
import { byId, part, setText, whole } from "./dom";

const PADDING = 3; // px, so that the line's width fits
const LEAST_SPAN = 100; // so that noise does not fill the plot

/** One quantity of the chosen pawn over the last seconds, with its present value and its range. */
export class Plot {
  private readonly canvas: HTMLCanvasElement;

  constructor(
    private readonly id: string,
    private readonly color: string,
    private readonly measure: (sample: Sample) => number,
    /** What the bottom edge stands for, unless a value is lower. */
    private readonly base = Infinity,
  ) {
    this.canvas = byId(`${id}-plot`, HTMLCanvasElement);
  }

  /** The last of `samples` is at the right edge, and the plot is `ticks` wide. */
  draw(samples: Sample[], ticks: number): void {
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    const [first, last, pen] = [samples[0], samples.at(-1), this.canvas.getContext("2d")];
    if (!first || !last || !pen) return;

    const values = samples.map(this.measure);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const bottom = Math.min(low, this.base);
    const x = (tick: number): number => width * (1 - (last.tick - tick) / ticks);
    const y = (value: number): number =>
      height - PADDING - ((height - 2 * PADDING) * (value - bottom)) / Math.max(high - bottom, LEAST_SPAN);
    setText(part(this.id), whole(this.measure(last)));
    setText(part(`${this.id}-range`), `${whole(low)} to ${whole(high)}`);

    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.clearRect(0, 0, width, height);
    for (const sample of samples) pen.lineTo(x(sample.tick), y(this.measure(sample)));
    Object.assign(pen, { strokeStyle: this.color, fillStyle: `${this.color}26`, lineWidth: 1.5, lineJoin: "round" });
    pen.stroke();
    pen.lineTo(width, height);
    pen.lineTo(x(first.tick), height);
    pen.fill();
  }
}
