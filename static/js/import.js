// The import page: uploads files in chunks, then follows the import to its report.

import { hideNotice, showNotice } from "./composer/notice.js";
import { chosenFiles, droppedFiles } from "./import-files.js";
import { delegate } from "./lib/events.js";
import { request } from "./lib/http.js";

const POLL_MS = 400;
const RETRY_MS = 1000;
const MOST_REFUSALS = 5;
const WAITING = "The server cannot be reached. This goes on by itself once it can.";
const drop = document.getElementById("drop");
const uploading = document.getElementById("uploading");
const state = document.getElementById("state");
const formKey = drop.elements.csrfmiddlewaretoken.value;
let isStopped = false;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const runningAt = () => state.querySelector("[data-running]")?.dataset.running;

// A lost connection must not cost a long upload, or the report. So it is waited out, however long it lasts.
async function persist(url, options, givesUp) {
  for (let tries = 0; ; tries += 1) {
    try {
      const text = await request(url, options);
      if (tries) hideNotice();
      return text;
    } catch (error) {
      if (error.cause < 500 || givesUp?.(error, tries)) throw error;
      if (tries) showNotice(WAITING);
      await pause(Math.min(tries + 1, 3) * RETRY_MS);
    }
  }
}

// A server that keeps refusing, as when its disk is full, has a reason that its person should see.
const endsUpload = (error, tries) => isStopped || (error.cause && tries >= MOST_REFUSALS);

async function upload(files) {
  const body = new URLSearchParams({
    files: JSON.stringify(files.map(({ name, file }) => [name, file.size])),
    with_erased: document.getElementById("with-erased")?.checked ?? false,
  });
  const { url, chunkBytes } = JSON.parse(await request(drop.action, { method: "POST", body }));
  state.replaceChildren();
  const all = new Blob(files.map(({ file }) => file));
  for (let start = 0; start < all.size && !isStopped; start += chunkBytes) {
    const chunk = await all.slice(start, start + chunkBytes).arrayBuffer();
    await persist(`${url}${start / chunkBytes}/`, { method: "POST", body: chunk, isSlow: true }, endsUpload);
    uploading.querySelector("progress").value = (start + chunkBytes) / all.size;
  }
  // With the form's key, starting it is safe to send again.
  const start = { method: "POST", body: new URLSearchParams(), headers: { "Idempotency-Key": formKey } };
  if (isStopped) await request(url, { method: "DELETE" });
  else state.innerHTML = await persist(url, start, endsUpload);
}

async function follow() {
  while (runningAt()) {
    await pause(POLL_MS);
    const next = document.createElement("div");
    next.innerHTML = await persist(runningAt()).catch((error) => {
      state.replaceChildren();
      throw error;
    });
    // Only the bar changes while it runs, so that Stop can be pressed.
    if (next.querySelector("[data-running]"))
      state.querySelector("progress").value = next.querySelector("progress").value;
    else state.replaceChildren(...next.children);
  }
  document.getElementById("report")?.focus();
}

async function importFiles(gathering) {
  if (!uploading.hidden || runningAt()) return showNotice("An import is under way. Wait for it, or stop it.");
  hideNotice();
  isStopped = false;
  uploading.querySelector("progress").value = 0;
  uploading.hidden = false;
  try {
    const files = await gathering;
    if (!files.length) throw new Error("There are no files in that.");
    await upload(files);
  } finally {
    uploading.hidden = true;
  }
  await follow();
}

const complain = (error) => showNotice(error.message);

delegate("click", "[data-choose]", ({ dataset }) => document.getElementById(dataset.choose).click());
delegate("change", "input[type=file]", (input) => {
  if (input.files.length) importFiles(chosenFiles(input)).catch(complain);
  input.value = "";
});
delegate("click", "[data-stop]", () => {
  isStopped = true;
  if (runningAt()) request(runningAt(), { method: "DELETE" }).catch(complain);
});
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    drop.classList.toggle("drop--over", type === "dragover");
    if (type === "drop") importFiles(droppedFiles(event.dataTransfer)).catch(complain);
  });
}
addEventListener("beforeunload", (event) => uploading.hidden || event.preventDefault());
if (runningAt()) follow().catch(complain);
