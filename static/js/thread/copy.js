// Copies a turn's source, a code block, or a turn's address.

import { showNotice } from "../composer/notice.js";
import { delegate } from "../lib/events.js";
import { request } from "../lib/http.js";

const CONFIRMATION_MS = 1500;

async function writeToClipboard(text) {
  if (navigator.clipboard) {
    // Safari refuses a write made after a wait, but accepts a promise.
    const blob = Promise.resolve(text).then((value) => new Blob([value], { type: "text/plain" }));
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    return;
  }
  // Over plain HTTP there is only the older way.
  const value = await text;
  const fill = (event) => {
    event.clipboardData.setData("text/plain", value);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!copied) throw new Error("The browser did not allow it.");
}

async function copy(button, text) {
  try {
    await writeToClipboard(text);
  } catch (error) {
    showNotice(`Could not copy. ${error.message}`);
    return;
  }
  const label = button.textContent;
  if (label === "Copied") return;
  button.textContent = "Copied";
  setTimeout(() => {
    button.textContent = label;
    button.closest(".menu")?.hidePopover();
  }, CONFIRMATION_MS);
}

delegate("click", "[data-copy-from]", (button) => copy(button, request(button.dataset.copyFrom)));
delegate("click", "[data-copy-link]", (button) => copy(button, location.origin + button.dataset.copyLink));
delegate("click", "[data-copy-code]", (button) =>
  copy(button, button.closest(".code").querySelector("code").textContent),
);
