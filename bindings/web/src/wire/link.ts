/** One WebSocket to the server, which is one session of its console. It connects when it is first given a line. */

const TOKEN_KEY = "gait.token";
const AUTH_ID = "auth";

/** The token is kept for as long as the tab is, and never in the address. */
export function setToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
}

export function hasToken(): boolean {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

export function forgetToken(): void {
  sessionStorage.removeItem(TOKEN_KEY);
}

export interface LinkListener {
  /** A line that opens each session. */
  opening?: string;
  line(text: string): void;
  binary?(bytes: ArrayBuffer): void;
  closed(): void;
}

export class Link {
  private socket: WebSocket | undefined;
  private waiting: string[] = [];

  constructor(private readonly listener: LinkListener) {}

  send(line: string): void {
    this.socket ??= this.connect();
    if (this.socket.readyState === WebSocket.CONNECTING) this.waiting.push(line);
    else if (this.socket.readyState === WebSocket.OPEN) this.socket.send(line);
  }

  close(): void {
    const socket = this.socket;
    if (!socket) return;
    this.socket = undefined;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    this.listener.closed();
  }

  private connect(): WebSocket {
    const socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
    const token = sessionStorage.getItem(TOKEN_KEY);
    const auth = JSON.stringify({ jsonrpc: "2.0", id: AUTH_ID, method: "auth", params: { token } });
    let authorizing = token !== null;
    this.waiting = authorizing ? [auth] : [];
    if (this.listener.opening) this.waiting.push(this.listener.opening);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.waiting.splice(0).forEach((line) => socket.send(line));
    socket.onclose = () => this.close();
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data !== "string") this.listener.binary?.(data);
      // The answer to a wrong token is of no use: the next request is refused too, to a caller who can act on it.
      else if (authorizing) authorizing = false;
      else for (const line of data.split("\n").slice(0, -1)) this.listener.line(line);
    };
    return socket;
  }
}
