/** What lies over the scene: names, scores, and the network's sliders and figures. */
import type { Client, Pawn } from "gait-client";
import type { Camera } from "three";
import { byId, make, paintTrack, part, setText, whole } from "../ui/dom";
import { colorOf, inScene } from "./scenery";

const JITTER_SHARE = 0.2; // of the lag
const MOST_SCORES = 10;

const nameOf = ({ shared, name }: Pawn): string => (typeof shared.player === "string" ? shared.player : (name ?? ""));

export function showStatus(text: string): void {
  setText(part("status"), text);
  part("status").hidden = text === "";
}

function slider(id: string, unit: string, apply: (value: number) => void): void {
  const input = byId(id, HTMLInputElement);
  const change = (): void => {
    apply(input.valueAsNumber);
    setText(part(`${id}-value`), input.value + unit);
    paintTrack(input);
  };
  input.addEventListener("input", change);
  change();
}

export function connectSliders({ conditions }: Client): void {
  slider("lag", " ms", (ms) => Object.assign(conditions, { lag: ms / 1000, jitter: (JITTER_SHARE * ms) / 1000 }));
  slider("loss", "%", (percent) => (conditions.loss = percent / 100));
}

export function showFigures({ stats }: Client, pawns: Pawn[], own: Pawn | undefined): void {
  setText(part("rtt"), `${whole(1000 * stats.rtt)} ms`);
  setText(part("corrections"), whole(stats.corrections));
  setText(part("largest"), `${stats.largestCorrection.toFixed(1)} cm`);
  const players = pawns.filter(({ shared }) => typeof shared.score === "number");
  players.sort((a, b) => Number(b.shared.score) - Number(a.shared.score) || a.id - b.id);
  const rows = players.slice(0, MOST_SCORES).map((pawn) => {
    const name = make("span", {}, nameOf(pawn) + (pawn === own ? " (you)" : ""));
    name.style.color = colorOf(pawn);
    return make("li", {}, name, make("b", {}, whole(Number(pawn.shared.score))));
  });
  part("players").replaceChildren(...rows);
}

export function showNames(pawns: Pawn[], camera: Camera): void {
  const labels = pawns.flatMap((pawn) => {
    const place = inScene(pawn.position)
      .addScaledVector(inScene(pawn.up), pawn.height + 15)
      .project(camera);
    if (Math.abs(place.z) > 1 || !nameOf(pawn)) return [];
    const label = make("span", {}, nameOf(pawn));
    Object.assign(label.style, { left: `${50 + 50 * place.x}%`, top: `${50 - 50 * place.y}%`, color: colorOf(pawn) });
    return [label];
  });
  part("names").replaceChildren(...labels);
}
