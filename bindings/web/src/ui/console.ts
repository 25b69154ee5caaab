import { Link } from "../wire/link";
import type { LogEntry } from "../wire/methods";
import type { Server } from "../wire/server";
import { button, byId, make, part, setPressed } from "./dom";
import { complain } from "./notices";

const MAX_LINES = 1000;
const UNFINISHED = "..."; // the server's answer to Lua that needs more lines
const MAX_LINE = 10000; // characters

function classOf(line: string): string {
  if (line.startsWith("error: ")) return "error";
  return line === "ok" || line.startsWith("* ") ? "quiet" : "reply";
}

/** The text console, on a session of its own so that Lua that waits holds up nothing else; and the server's log. */
export class ConsolePane {
  readonly toggle = button("console-toggle", () => this.setOpen(part("console").hidden));

  private readonly output = part("output");
  private readonly field = byId("command", HTMLInputElement);
  private readonly prompt = part("prompt");
  private readonly hint = this.field.placeholder;
  private readonly link = new Link({
    opening: JSON.stringify({ jsonrpc: "2.0", method: "view.prompt" }),
    line: (text) => this.receive(text),
    closed: () => {
      this.setPrompt("›", this.hint);
      this.print("The session has ended. The next line starts another.", "quiet");
    },
  });
  private readonly history: string[] = [];
  private recalled = 0;
  private unprinted: HTMLElement[] = [];

  constructor(private readonly server: Server) {
    server.on("opened", ({ log }) => log.forEach((entry) => this.printEntry(entry)));
    server.on("log", (entry) => this.printEntry(entry));
    this.field.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.run();
      else if (event.key === "ArrowUp") this.recall(-1);
      else if (event.key === "ArrowDown") this.recall(1);
      else if (event.key === "Tab" && !event.shiftKey && this.field.value) this.complete().catch(complain);
      else if (event.key === "Escape" || (event.key === "`" && !this.field.value)) this.setOpen(false);
      else return;
      event.preventDefault();
    });
  }

  /** Lines are added once for each picture, since a watch can push thousands a second. */
  update(): void {
    if (this.unprinted.length === 0) return;
    const { output } = this;
    const wasAtEnd = output.scrollHeight - output.scrollTop - output.clientHeight < 30;
    output.append(...this.unprinted.splice(0));
    while (output.childElementCount > MAX_LINES) output.firstElementChild?.remove();
    if (wasAtEnd) output.scrollTop = output.scrollHeight;
  }

  private setOpen(open: boolean): void {
    part("console").hidden = !open;
    setPressed(this.toggle, open);
    (open ? this.field : part("scene")).focus();
    this.output.scrollTop = this.output.scrollHeight;
  }

  private receive(line: string): void {
    if (line === UNFINISHED) {
      this.setPrompt("…", "The Lua is unfinished. An empty line gives it up.");
      return;
    }
    if (!line.startsWith("* ")) this.setPrompt("›", this.hint);
    this.print(line, classOf(line));
  }

  private setPrompt(prompt: string, hint: string): void {
    this.prompt.textContent = prompt;
    this.field.placeholder = hint;
  }

  private print(text: string, className: string): void {
    const line = make("div", { className }, text.length > MAX_LINE ? `${text.slice(0, MAX_LINE)}…` : text);
    // A table's row that is too long wraps within its last column.
    if (className === "reply") line.style.setProperty("--indent", `${text.trimEnd().lastIndexOf("  ") + 2}ch`);
    this.unprinted.push(line);
    if (this.unprinted.length > 2 * MAX_LINES) this.unprinted = this.unprinted.slice(-MAX_LINES);
  }

  private printEntry({ time, level, message, traceback }: LogEntry): void {
    const text = `${time.slice(11, 19)} ${message}`;
    this.print(traceback ? `${text}\n${traceback}` : text, level === "info" ? "quiet" : level);
  }

  private run(): void {
    const line = this.field.value;
    this.field.value = "";
    if (line.trim() && line !== this.history.at(-1)) this.history.push(line);
    this.recalled = this.history.length;
    this.output.scrollTop = this.output.scrollHeight;
    this.print(`${this.prompt.textContent} ${line}`, "typed");
    this.link.send(line);
  }

  private recall(step: number): void {
    this.recalled = Math.min(Math.max(this.recalled + step, 0), this.history.length);
    this.field.value = this.history[this.recalled] ?? "";
  }

  private async complete(): Promise<void> {
    const typed = this.field.value;
    const line = typed.slice(0, this.field.selectionStart ?? undefined);
    const { word, choices } = await this.server.quick.call("complete", { line });
    let [common] = choices;
    if (common === undefined || this.field.value !== typed) return;
    for (const choice of choices) while (!choice.startsWith(common)) common = common.slice(0, -1);
    this.field.setRangeText(common, line.length - word.length, line.length, "end");
    if (common === word && choices.length > 1) this.print(choices.join("  "), "quiet");
  }
}
