// The list of a conversation's experiments follows them while it is open.
import { delegate, on } from "../lib/events.js";
import { request } from "../lib/http.js";
import { loadStyles } from "../lib/styles.js";

const PAUSE_MS = 500;

let timer = null;

async function refresh() {
  const list = document.querySelector("dialog[open] #experiment-list");
  timer = null;
  if (!list) return;
  // The page already says when the server is away.
  const text = await request(list.dataset.url).catch(() => "");
  if (text && list.isConnected)
    await htmx.swap({ text, sourceElement: document.body, target: list, swap: "innerMorph" });
}

export const start = () => loadStyles("launch");

on("conversation:changed", () => {
  if (timer === null) timer = setTimeout(refresh, PAUSE_MS);
});

delegate(
  "click",
  "#experiment-list a",
  (link, event) => event.defaultPrevented && link.closest("dialog").close(),
);
