// Files in the draft. Each is uploaded at once, and the draft keeps only what the server said of it.

import { announce, delegate, on } from "../lib/events.js";
import { request } from "../lib/http.js";
import { changeDraft } from "./drafts.js";
import { hideNotice, showNotice } from "./notice.js";

const composer = document.getElementById("composer");
const list = document.getElementById("draft-files");
const chooser = document.getElementById("file-chooser");
const uploading = new Set();

export function draftFiles() {
  return JSON.parse(composer.elements.files.value || "[]");
}

function changeFiles(draftKey, change) {
  changeDraft(draftKey, "files", (stored) => {
    const files = change(JSON.parse(stored || "[]"));
    const value = files.length ? JSON.stringify(files) : "";
    if (draftKey === composer.dataset.draft) composer.elements.files.value = value;
    return value;
  });
}

function uploadsHere() {
  return [...uploading].filter(({ draftKey }) => draftKey === composer.dataset.draft);
}

function refusalOf(file) {
  const [maxBytes, maxCount] = [Number(list.dataset.maxBytes), Number(list.dataset.maxCount)];
  if (file.size > maxBytes) {
    return `${file.name} is too large: the limit is ${maxBytes.toLocaleString("en")} bytes (COPPICE_MAX_FILE_BYTES).`;
  }
  const isFull = draftFiles().length + uploadsHere().length >= maxCount;
  return isFull && `A message can have at most ${maxCount} files (COPPICE_MAX_FILES).`;
}

// One after another, so that they keep their order.
let queue = Promise.resolve();

function attach(files) {
  hideNotice();
  for (const file of files) {
    const refusal = refusalOf(file);
    if (refusal) {
      showNotice(refusal);
      continue;
    }
    const upload = { file, draftKey: composer.dataset.draft };
    uploading.add(upload);
    queue = queue.then(() => send(upload));
  }
  draw();
}

async function send(upload) {
  const body = new FormData();
  body.set("file", upload.file);
  try {
    const stored = JSON.parse(await request(list.dataset.url, { method: "POST", body, isSlow: true }));
    changeFiles(upload.draftKey, (files) => [...files, stored]);
  } catch (error) {
    showNotice(`${upload.file.name} was not attached. ${error.message}`);
  }
  uploading.delete(upload);
  draw();
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function chip({ id, name, isPicture, notice }) {
  const remove = element(
    "button",
    { type: "button", className: "quiet", value: id, ariaLabel: `Remove ${name}` },
    "✕",
  );
  return element(
    "span",
    { className: "file" },
    isPicture && element("img", { src: `${list.dataset.url}${id}/`, alt: "" }),
    element("span", { className: "clip", dir: "auto" }, name),
    id ? remove : element("progress", { ariaLabel: `Uploading ${name}` }),
    notice && element("span", { className: "file__notice" }, notice),
  );
}

function draw() {
  list.replaceChildren(
    ...[...draftFiles(), ...uploadsHere().map(({ file }) => ({ name: file.name }))].map(chip),
  );
  announce("files:changed");
}

delegate("click", "#attach", () => chooser.click());
chooser.addEventListener("change", () => {
  attach([...chooser.files]);
  chooser.value = "";
});

delegate("click", "#draft-files button", ({ value: id }) => {
  changeFiles(composer.dataset.draft, (files) => files.filter((file) => file.id !== id));
  draw();
  // If this fails, the upload expires by itself.
  request(`${list.dataset.url}${id}/`, { method: "DELETE" }).catch(() => {});
});

composer.addEventListener("paste", (event) => {
  // A spreadsheet copies its cells as both text and a picture, and it is the text that people mean.
  const { files, types } = event.clipboardData;
  if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  attach([...files]);
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") attach([...event.dataTransfer.files]);
  });
}

composer.addEventListener("submit", (event) => {
  if (!uploadsHere().length) return;
  event.preventDefault();
  showNotice("A file is still uploading. Send when it has finished.");
});

on("draft:restored", draw);
