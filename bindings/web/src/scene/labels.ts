import type { Camera, Vector3 } from "three";

const MAX_LABELS = 40;
const LINE = 20; // px
const LETTER = 7;

/** In order of their right to a place on the screen. */
const KINDS = ["chosen", "ghost", "measure", "name"] as const;
type Kind = (typeof KINDS)[number];

/** Text that floats over points of the scene. Of two that would overlap, the lesser or farther is left out. */
export class Labels {
  private wanted: { text: string; point: Vector3; kind: Kind }[] = [];

  constructor(private readonly layer: HTMLElement) {}

  add(text: string, point: Vector3, kind: Kind): void {
    this.wanted.push({ text, point, kind });
  }

  /** Shows those that were added since the last call. */
  show(camera: Camera): void {
    const { clientWidth, clientHeight, children } = this.layer;
    const visible = this.wanted
      .splice(0)
      .map((label) => ({ ...label, point: label.point.project(camera) }))
      .filter(({ point }) => Math.max(Math.abs(point.x), Math.abs(point.y), Math.abs(point.z)) < 1)
      .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || a.point.z - b.point.z);

    const placed: { x: number; y: number; half: number }[] = [];
    for (const { text, point, kind } of visible) {
      const [x, y, half] = [
        ((1 + point.x) * clientWidth) / 2,
        ((1 - point.y) * clientHeight) / 2,
        (LETTER * text.length) / 2 + 6,
      ];
      if (placed.length === MAX_LABELS) break;
      if (placed.some((other) => Math.abs(other.y - y) < LINE && Math.abs(other.x - x) < other.half + half)) continue;
      const element = (children[placed.length] ??
        this.layer.appendChild(document.createElement("span"))) as HTMLElement;
      if (element.textContent !== text) element.textContent = text;
      element.className = kind;
      element.style.translate = `calc(${x.toFixed()}px - 50%) calc(${y.toFixed()}px - 100% - 7px)`;
      placed.push({ x, y, half });
    }
    while (children.length > placed.length) this.layer.lastElementChild?.remove();
  }
}
