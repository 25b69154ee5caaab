/** What interrupts: a lost connection, the question for the token, the server's faults, and a refused command. */
import { setToken } from "../wire/link";
import type { Fault } from "../wire/methods";
import { DISCONNECTED, Refusal } from "../wire/rpc";
import type { Server } from "../wire/server";
import { byId, make, part } from "./dom";

const TOAST_MS = 4000;

export function toast(text: string, className = ""): void {
  const element = make("p", { className }, text);
  part("toast").replaceChildren(element);
  setTimeout(() => element.remove(), TOAST_MS);
}

export function complain(why: unknown): void {
  if (why instanceof Refusal && why.code === DISCONNECTED) return;
  toast(why instanceof Error ? why.message : String(why), "error");
}

/** Takes down a complaint, once what it was about has been put right. */
export function withdrawComplaint(): void {
  part("toast").querySelector(".error")?.remove();
}

function showConnection(state: "live" | "replay" | "stalled" | "lost", text: string): void {
  document.body.dataset.connection = state;
  part("connection").textContent = text;
  for (const id of ["tuning", "timeline", "inspector"]) part(id).inert = state === "lost" || state === "stalled";
}

function makeBanner(fault: Fault, onDismiss: () => void): HTMLElement {
  const [, place = "Error", message = fault.message] = /^([^\n]{1,500}?:\d+): (.*)$/s.exec(fault.message) ?? [];
  const close = make("button", { ariaLabel: "Dismiss", onclick: onDismiss }, "×");
  return make(
    "section",
    { className: "fault panel" },
    make("div", { className: "row" }, make("b", { className: "place" }, place), close),
    make("p", {}, message),
    make("pre", {}, fault.traceback ?? ""),
  );
}

/** A banner for each fault. One that is dismissed stays away for as long as that fault lasts. */
function showFaults(server: Server): void {
  let dismissed: string[] = [];
  const show = (list: Fault[]): void => {
    dismissed = dismissed.filter((message) => list.some((fault) => fault.message === message));
    const banners = list
      .filter(({ message }) => !dismissed.includes(message))
      .map((fault) =>
        makeBanner(fault, () => {
          dismissed.push(fault.message);
          show(list);
        }),
      );
    part("faults").replaceChildren(...banners);
  };
  server.on("faults", ({ list }) => show(list));
}

function askForToken(server: Server): void {
  const [dialog, field] = [byId("lock", HTMLDialogElement), byId("token", HTMLInputElement)];
  server.on("locked", (wasWrong) => {
    showConnection("lost", "Needs a token");
    part("lock-wrong").hidden = !wasWrong;
    dialog.showModal();
  });
  dialog.addEventListener("close", () => {
    if (field.value.trim()) setToken(field.value.trim());
    field.value = "";
    server.open();
  });
}

export function watchForNotices(server: Server): void {
  let isReplay = false;
  const showConnected = (): void => (isReplay ? showConnection("replay", "Replay") : showConnection("live", "Live"));
  server.on("opened", ({ file, recording }) => {
    isReplay = recording;
    showConnected();
    const name = file.split("/").slice(-2).join("/");
    Object.assign(part("file"), { textContent: name, title: file });
    document.title = `${name} · gait`;
  });
  server.on("lost", (why) => showConnection("lost", why ?? "Reconnecting…"));
  server.on("stalled", (stalled) => (stalled ? showConnection("stalled", "Not responding") : showConnected()));
  showFaults(server);
  askForToken(server);
}
