// Files in a draft or an edit. Each is uploaded at once, and the draft keeps only what the server said of it.

import { openDialog } from "../lib/dialog.js";
import { element } from "../lib/elements.js";
import { announce, delegate, on } from "../lib/events.js";
import { request } from "../lib/http.js";
import { place } from "../place/place.js";
import { shownDraft } from "./draft-store.js";
import { changeDraft } from "./drafts.js";
import { hideNotice, showNotice } from "./notice.js";

const PREVIEW = "See what the model will get";
const TAKES_FILES = "form:has([data-draft-files])";

const composer = document.getElementById("composer");
const chooser = document.getElementById("file-chooser");
const uploading = new Set();

export function draftFiles(form = composer) {
  return JSON.parse(form.elements.files.value || "[]");
}

function changeFiles(draftKey, change, at) {
  const changed = (stored) => {
    const files = change(JSON.parse(stored || "[]"));
    return files.length ? JSON.stringify(files) : "";
  };
  changeDraft(draftKey, "files", changed, at);
}

export function uploadsFor(form) {
  return [...uploading].filter(({ draftKey }) => draftKey === form.dataset.draft);
}

function refusalOf(form, file) {
  const [maxBytes, maxCount] = [Number(chooser.dataset.maxBytes), Number(chooser.dataset.maxCount)];
  if (file.size > maxBytes) {
    return `${file.name} is too large: the limit is ${maxBytes.toLocaleString("en")} bytes (COPPICE_MAX_FILE_BYTES).`;
  }
  const isFull = draftFiles(form).length + uploadsFor(form).length >= maxCount;
  return isFull && `A message can have at most ${maxCount} files (COPPICE_MAX_FILES).`;
}

// One after another, so that they keep their order.
let queue = Promise.resolve();

// Each stays in the notice, or a later file's would hide that an earlier one is missing too.
const refusals = new Set();

function refuse(text) {
  showNotice([...refusals.add(text)].join(" "));
}

function attach(form, files) {
  if (!uploading.size) {
    refusals.clear();
    hideNotice();
  }
  for (const file of files) {
    const refusal = refusalOf(form, file);
    if (refusal) {
      refuse(refusal);
      continue;
    }
    const upload = { file, draftKey: form.dataset.draft, at: place() };
    uploading.add(upload);
    queue = queue.then(() => send(upload));
  }
  draw();
}

const homeOf = (at) => (at.isTemporary ? `?temporary=true&conversation=${at.conversation ?? ""}` : "");

// A file ends with the temporary chat that its draft is in.
on("place:changed", ({ from, draftMoves }) => {
  const at = place();
  if (!draftMoves || homeOf(from) === homeOf(at)) return;
  for (const upload of uploading) {
    if (["whole", "own"].includes(draftMoves) && upload.draftKey === from.draftKey)
      Object.assign(upload, { draftKey: at.draftKey, at });
  }
  const tell = ({ id }) =>
    request(`${chooser.dataset.url}${id}/${homeOf(at)}`, { method: "POST" }).catch(
      (error) => error.cause === 404 || showNotice(error.message),
    );
  queue = queue.then(() => Promise.all(JSON.parse(shownDraft(at.draftKey)?.files ?? "[]").map(tell)));
  draw();
});

async function send(upload) {
  const body = new FormData();
  body.set("file", upload.file);
  try {
    const url = chooser.dataset.url + homeOf(upload.at);
    const stored = JSON.parse(await request(url, { method: "POST", body, isSlow: true }));
    changeFiles(upload.draftKey, (files) => [...files, stored], upload.at);
  } catch (error) {
    refuse(`${upload.file.name} was not attached. ${error.message}`);
  }
  uploading.delete(upload);
  draw();
}

function chip({ id, name, isPicture, notice }) {
  const remove = element("button", { type: "button", className: "icon-button file__remove", value: id });
  remove.ariaLabel = `Remove ${name}`;
  remove.dataset.icon = "x";
  const preview = element(
    "button",
    { type: "button", className: "quiet clip file__name", value: id, dir: "auto", title: PREVIEW },
    name,
  );
  const made = element(
    "span",
    { className: "file" },
    isPicture && element("img", { src: `${chooser.dataset.url}${id}/`, alt: "" }),
    id ? preview : element("span", { className: "clip", dir: "auto" }, name),
    id ? remove : element("progress", { ariaLabel: `Uploading ${name}` }),
    notice && element("span", { className: "file__notice" }, notice),
  );
  if (!isPicture) made.dataset.icon = "file-text";
  return made;
}

function draw() {
  for (const list of document.querySelectorAll("[data-draft-files]")) {
    const form = list.closest("form");
    const arriving = uploadsFor(form).map(({ file }) => ({ name: file.name }));
    list.replaceChildren(...[...draftFiles(form), ...arriving].map(chip));
  }
  announce("files:changed");
}

let choosingFor = composer;
delegate("click", "[data-attach]", ({ form }) => {
  choosingFor = form;
  chooser.click();
});
chooser.addEventListener("change", () => {
  attach(choosingFor, [...chooser.files]);
  chooser.value = "";
  choosingFor = composer;
});

delegate("click", ".file__name", async ({ form, value: id }) => {
  const { model, other_model } = (form.elements.model ? form : composer).elements;
  const query = new URLSearchParams({ model: model.value || other_model.value.trim() });
  try {
    await openDialog(`${chooser.dataset.url}${id}/preview/?${query}`);
  } catch (error) {
    showNotice(error.message);
  }
});

delegate("click", ".file__remove", ({ form, value: id }) => {
  changeFiles(form.dataset.draft, (files) => files.filter((file) => file.id !== id));
  // If this fails, the upload expires by itself.
  request(`${chooser.dataset.url}${id}/`, { method: "DELETE" }).catch(() => {});
});

delegate("paste", TAKES_FILES, (form, event) => {
  // A spreadsheet copies its cells as both text and a picture, and it is the text that people mean.
  const { files, types } = event.clipboardData;
  if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  attach(form, [...files]);
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    // Beside every form, it goes to the first: an open editor, or else the message box.
    const form = event.target.closest?.(TAKES_FILES) ?? document.querySelector(TAKES_FILES);
    if (type === "drop") attach(form, [...event.dataTransfer.files]);
  });
}

document.addEventListener(
  "submit",
  (event) => {
    const isUploading = () => uploadsFor(event.target).length > 0;
    if (!isUploading()) return;
    event.preventDefault();
    showNotice("A file is still uploading. Send when it has finished.", isUploading);
  },
  { capture: true },
);

on("draft:restored", draw);
