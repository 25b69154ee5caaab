/** What interrupts: a lost connection, the question for the token, a script's error, and a refused command. */
import { setToken } from "../wire/link";
import type { LogEntry } from "../wire/methods";
import { DISCONNECTED, Refusal } from "../wire/rpc";
import type { Server } from "../wire/server";
import { button, byId, make, part } from "./dom";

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

function showConnection(state: "live" | "recording" | "lost", text: string): void {
  document.body.dataset.connection = state;
  part("connection").textContent = text;
  for (const id of ["tuning", "timeline", "inspector"]) part(id).inert = state === "lost";
}

function showFault(entry: LogEntry | undefined): void {
  part("fault").hidden = !entry;
  if (!entry) return;
  const [, place = "", message = entry.message] = /^([^\n]{1,500}?:\d+): (.*)$/s.exec(entry.message) ?? [];
  part("fault-place").textContent = place || "Error";
  part("fault-message").textContent = message;
  part("fault-trace").textContent = entry.traceback ?? "";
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
  server.on("opened", ({ file, recording }) => {
    showConnection(recording ? "recording" : "live", recording ? "Recording" : "Live");
    const name = file.split("/").slice(-2).join("/");
    Object.assign(part("file"), { textContent: name, title: file });
    document.title = `${name} · gait`;
  });
  server.on("lost", (why) => showConnection("lost", why ?? "Reconnecting…"));
  server.on("fault", ({ entry }) => showFault(entry));
  button("fault-close", () => showFault(undefined));
  askForToken(server);
}
