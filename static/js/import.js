// The import page: uploads files in chunks, then follows the import to its report.

import { hideNotice, showNotice } from "./composer/notice.js";
import { chosenFiles, droppedFiles } from "./import-files.js";
import { delegate } from "./lib/events.js";
import { request } from "./lib/http.js";

const POLL_MS = 400;
const RETRY_MS = [1000, 3000, 9000];
const drop = document.getElementById("drop");
const uploading = document.getElementById("uploading");
const state = document.getElementById("state");
let isStopped = false;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const runningAt = () => state.querySelector("[data-running]")?.dataset.running;

// One lost request must not cost a long upload.
async function persist(url, options) {
  for (const wait of RETRY_MS) {
    try {
      return await request(url, options);
    } catch (error) {
      if (error.cause < 500) throw error;
      await pause(wait);
    }
  }
  return request(url, options);
}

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
    await persist(`${url}${start / chunkBytes}/`, { method: "POST", body: chunk, isSlow: true });
    uploading.querySelector("progress").value = (start + chunkBytes) / all.size;
  }
  if (isStopped) await request(url, { method: "DELETE" });
  else state.innerHTML = await request(url, { method: "POST" });
}

async function follow() {
  while (runningAt()) {
    await pause(POLL_MS);
    const next = document.createElement("div");
    next.innerHTML = await persist(runningAt());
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
