// The list of a conversation's experiments follows them while it is open.
import { delegate, on } from "../lib/events.js";
import { request } from "../lib/http.js";
import { loadStyles } from "../lib/styles.js";

const PAUSE_MS = 500;

let isStale = false;
let isBusy = false;

async function load() {
  const list = document.querySelector("dialog[open] #experiment-list");
  isStale = false;
  const text = list && (await request(list.dataset.url));
  if (list?.isConnected)
    await htmx.swap({ text, sourceElement: document.body, target: list, swap: "innerMorph" });
}

// One at a time, so that an older list never lands on a newer one.
async function catchUp() {
  if (isBusy) return;
  isBusy = true;
  try {
    while (isStale) {
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      await load();
    }
  } catch {
    // A failure needs no notice: the next heartbeat tries again.
    isStale = true;
  }
  isBusy = false;
}

function outdate() {
  isStale = true;
  catchUp();
}

export async function start() {
  await loadStyles("launch");
  // The list was read before the dialog opened, and nothing followed it in between.
  outdate();
}

on("conversation:changed", outdate);
on("server:reached", catchUp);

delegate(
  "click",
  "#experiment-list a",
  (link, event) => event.defaultPrevented && link.closest("dialog").close(),
);
